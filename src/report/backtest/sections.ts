// What every format says, in one order.

import { counted } from "../../base/counted.js";
import { SECOND } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { formatPlace } from "../../base/problem.js";
import { listed } from "../../base/words.js";
import type { Unheard } from "../../check/backtest/tally.js";
import type { Status } from "../../check/judge/check-result.js";
import type { BacktestReport, NewsRow, RuleRow, UnknownRow } from "./result.js";
import { howLong, when } from "./words.js";

export type Section =
  | { title: string; items: { status?: Status; text: string; next?: string }[] }
  | { title: string; columns: string[]; rows: string[][] };

export const BY_HOUR = "By hour, 0 to 23";
const BARS = "·▁▂▃▄▅▆▇█";
const UNHEARD: Record<Unheard, string> = {
  inhibited: "inhibited",
  muted: "muted",
  inactive: "outside a route's hours",
  dropped: "dropped by relabelling",
  no_message: "in no message",
};

const lasting = (seconds: number): string => (seconds > 0 ? howLong(seconds * SECOND) : "");

function sparkline(counts: number[]): string {
  const most = Math.max(1, ...counts);
  return counts.map((count) => BARS[Math.ceil((count / most) * (BARS.length - 1))]).join("");
}

/** Each with at most this many rows, and the number of those that are left out. */
export function shortSections(report: BacktestReport, most: number): (Section & { left: number })[] {
  return sectionsOf(report).map((one) =>
    "items" in one
      ? { ...one, items: one.items.slice(0, most), left: one.items.length - most }
      : { ...one, rows: one.rows.slice(0, most), left: one.rows.length - most },
  );
}

export function sectionsOf(report: BacktestReport): Section[] {
  const { against, timezone } = report;
  const unknown = (rows: UnknownRow[], prefix = "") =>
    rows.map(({ message, next, file, line }) => ({
      status: "unknown" as const,
      text: `${prefix}${message}${file === undefined ? "" : ` (${formatPlace({ file, line })})`}`,
      next,
    }));
  const shared = new Set(report.unknown.map(({ message }) => message));
  const pages = (title: string, rows: NewsRow[] = []): Section => ({
    title,
    columns: ["When", "Receiver", "Alerts", "Fired for"],
    rows: rows
      .toSorted((a, b) => b.firing - a.firing)
      .map(({ at, receiver = "", alerts, firing }) => [
        when(at, timezone),
        receiver,
        listed(alerts, 3),
        lasting(firing),
      ]),
  });
  const sections: Section[] = [
    {
      title: "Incidents",
      items: report.incidents.map(({ name, status, message }, i) => {
        const old = against?.incidents[i]?.message ?? message;
        return { status, text: `${name}: ${message}`, ...(old !== message && { next: `At ${against!.name}: ${old}` }) };
      }),
    },
    { title: "Budget", items: report.budgets.map(({ status, message }) => ({ status, text: message })) },
    {
      title: "Unknown",
      items: [
        ...unknown(report.unknown),
        ...unknown(against?.unknown.filter(({ message }) => !shared.has(message)) ?? [], `At ${against?.name}: `),
      ],
    },
    receiverTable(report),
    ruleTable(report),
    pages(`Paged at ${against?.name}, and no longer`, against?.lost),
    pages(`Paged now, and not at ${against?.name}`, against?.gained),
    { title: "Rules that never fired", items: quietRules(report.rules) },
    { title: "What this rests on", items: report.notes.map((text) => ({ text })) },
  ];
  return sections.filter((section) => ("items" in section ? section.items : section.rows).length > 0);
}

/** "2 (was 14)" */
const changed = (now: number, before: number | undefined): string =>
  before === undefined || before === now ? String(now) : `${now} (was ${before})`;

function receiverTable({ receivers, against, notifications }: BacktestReport): Section {
  const told = new Set([...notifications, ...(against?.notifications ?? [])].map(({ receiver }) => receiver));
  const rows = [...new Set([...receivers, ...(against?.receivers ?? [])].map(({ name }) => name))]
    .filter((name) => told.has(name))
    .map((name) => {
      const [now, old] = [receivers, against?.receivers].map((all) => all?.find((one) => one.name === name));
      const counts = (["pages", "tickets", "others", "repeats", "atNight", "atWeekends"] as const).map((key) =>
        changed(now?.[key] ?? 0, against && (old?.[key] ?? 0)),
      );
      const { median = 0, longest = 0 } = now?.firing ?? {};
      return [name, ...counts, lasting(median), lasting(longest), now ? sparkline(now.byHour) : ""];
    });
  const columns = [
    "Receiver",
    "Pages",
    "Tickets",
    "Other",
    "Repeats",
    "At night",
    "Weekends",
    "Median",
    "Longest",
    BY_HOUR,
  ];
  return { title: "Receivers", columns, rows };
}

function ruleTable({ rules, alerts, against }: BacktestReport): Section {
  const [now, old] = [rules, against?.rules ?? []].map((all) => groupBy(all, ({ name }) => name)) as [
    Map<string, RuleRow[]>,
    Map<string, RuleRow[]>,
  ];
  const alertsOf = groupBy(alerts, ({ name }) => name);
  const sum = (rows: RuleRow[] = [], key: "fired" | "pages" | "tickets" | "firing" | "returns"): number =>
    rows.reduce((total, row) => total + row[key], 0);
  const rows = [...new Set([...now.keys(), ...old.keys()])]
    .filter((name) => sum(now.get(name), "fired") + sum(old.get(name), "fired") > 0)
    .map((name) => {
      const own = now.get(name);
      const unheard = groupBy(alertsOf.get(name)?.flatMap(({ unheard }) => unheard ?? []) ?? [], (kind) => kind);
      const doubtful = alertsOf.get(name)?.filter((alert) => alert.doubtful).length;
      const remarks = [
        against && (!own ? "removed" : !old.has(name) && "new"),
        own?.some(({ state }) => state === "flaps") &&
          `flaps: back within an hour ${counted(sum(own, "returns"), "time")}`,
        ...[...unheard].map(([kind, { length }]) => `${length} ${UNHEARD[kind]}`),
        doubtful && `${doubtful} in doubt`,
      ];
      const counts = (["fired", "pages", "tickets"] as const).map((key) =>
        changed(sum(own, key), against && sum(old.get(name), key)),
      );
      return [name, ...counts, lasting(sum(own, "firing")), remarks.filter(Boolean).join("; ")];
    });
  return { title: "Rules that fired", columns: ["Rule", "Fired", "Pages", "Tickets", "In all", ""], rows };
}

function quietRules(rules: RuleRow[]): { status?: Status; text: string }[] {
  const quiet = rules.filter(({ state }) => state === "never");
  const plain = quiet.filter(({ unmatched }) => unmatched.length === 0).map(({ name }) => name);
  const unsure = rules.filter(({ state }) => state === "unknown").map(({ name }) => name);
  return [
    ...(plain.length > 0 ? [{ text: listed(plain, 20) }] : []),
    ...(unsure.length > 0
      ? [{ status: "unknown" as const, text: `As far as the history shows: ${listed(unsure, 20)}` }]
      : []),
    ...quiet
      .filter(({ unmatched }) => unmatched.length > 0)
      .map(({ name, unmatched }) => ({
        text: `${name}: no series ever matched ${listed(
          unmatched.map((text) => `\`${text}\``),
          2,
        )}`,
      })),
  ];
}

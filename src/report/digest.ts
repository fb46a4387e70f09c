// What every report leads with: what is new, the worst gaps by cause, the open questions and the best changes.
import { counted } from "../base/counted.js";
import { SECOND } from "../base/duration.js";
import { listed, roughly } from "../base/words.js";
import { effectiveStatus } from "../check/result/baseline.js";
import { byNeed, type Change } from "./fix/advice.js";
import { type Age, ageOf, byCause, type Gap, gapsOf, openQuestions } from "./gaps.js";
import type { Detail, Report } from "./result.js";
import { describeCause } from "./words/causes.js";

export const MARKS = { pass: "✓", fail: "✗", unknown: "?", known: "~", change: "+", finding: "!" } as const;

export interface Entry {
  look: keyof typeof MARKS;
  title: string;
  /** The worst first. */
  scenarios: string[];
  /** The most telling first. */
  remarks: Detail[];
  /** The one that stands for them all. */
  gap?: Gap;
  patch?: string;
}

export interface Section {
  kind: Age | "questions" | "changes" | "needs" | "findings";
  title: string;
  entries: Entry[];
}

/** In the order of every report. None is empty. */
export function digestOf({ scenarios, changes, open, findings }: Report): Section[] {
  const gaps = gapsOf(scenarios);
  // An unknown that is nothing new is only a question.
  const causes = byCause(gaps.filter(({ result }) => ageOf(result) !== "open" || result.status === "fail"));
  const aged = (kind: Age, title: string): Section => {
    const groups = causes.filter(([first]) => ageOf(first!.result) === kind);
    const size = `${counted(groups.flat().length, "scenario")}, ${counted(groups.length, "cause")}`;
    return { kind, title: `${title}: ${size}`, entries: groups.map(causeEntry) };
  };
  const questions = openQuestions(gaps).map(
    ({ message, detail, gaps: held }): Entry => ({
      look: "unknown",
      title: `${message}${wouldPass(held)}`,
      scenarios: namesOf(held),
      remarks: detail ? [{ ...detail, message: detail.next ?? detail.message, next: undefined }] : [],
      gap: held[0]!,
    }),
  );
  const sections: Section[] = [
    aged("new", "New since the baseline"),
    aged("open", "Gaps, the worst first"),
    aged("known", "Known gaps"),
    { kind: "questions", title: `Open questions: ${questions.length}`, entries: questions },
    { kind: "changes", title: `Best changes, each tried: ${changes.length}`, entries: changes.map(changeEntry) },
    {
      kind: "needs",
      title: "What the other gaps need",
      entries: byNeed(open).map(({ needs, scenarios }) => ({ look: "change", title: needs, scenarios, remarks: [] })),
    },
    {
      kind: "findings",
      title: `${counted(findings.length, "finding")} before any scenario ran`,
      entries: findings.map((one) => ({ look: "finding", title: one.alert ?? "", scenarios: [], remarks: [one] })),
    },
  ];
  return sections.filter(({ entries }) => entries.length > 0);
}

function namesOf(gaps: Gap[]): string[] {
  return [...new Set(gaps.map(({ result }) => result.name))];
}

function causeEntry(gaps: Gap[]): Entry {
  const { result, check } = gaps[0]!;
  const { name, baseline, regression } = result;
  const of = (text: string): Detail => ({ message: gaps.length > 1 ? `${name}: ${text}` : text });
  const now = baseline?.message ?? check!.reason ?? check!.message;
  const share = Math.max(...gaps.map((gap) => gap.result.impact?.share ?? 0));
  const failing = share > 0 ? ` (${gaps.length > 1 ? "up to " : ""}${percent(share)} of requests fail)` : "";
  return {
    look: effectiveStatus(result),
    title: `${describeCause(gaps)}${check?.told ? failing : ""}`,
    scenarios: namesOf(gaps),
    remarks: [
      of(now),
      ...(regression && baseline?.state !== "slower" ? [{ message: `before: ${regression.message}` }] : []),
      // Where no rule sees the fault, no line is to blame.
      ...(check && !check.reason && baseline?.state !== "known" ? check.details.slice(0, 1) : []),
    ],
    gap: gaps[0]!,
  };
}

function percent(share: number): string {
  return `${share < 0.01 ? (share * 100).toFixed(1) : Math.min(100, Math.round(share * 100))}%`;
}

function wouldPass(gaps: Gap[]): string {
  const isHeld = ({ result }: Gap): boolean =>
    result.expectations.every(({ status, wouldBe }) => status !== "unknown" || wouldBe === "pass");
  const doubtful = namesOf(gaps.filter((gap) => !isHeld(gap)));
  const count = namesOf(gaps).length - doubtful.length;
  return count > 0 ? ` (${counted(count, "scenario")} would pass if all is confirmed)` : "";
}

function changeEntry({ summary, file, line, closes, told, caution, patch }: Change): Entry {
  const times = (["page", "ticket"] as const).flatMap((urgency) => {
    const afters = told.filter((one) => one.urgency === urgency).map(({ after }) => after);
    const slowest = `${new Set(afters).size > 1 ? "at most " : ""}${roughly(Math.max(...afters) * SECOND)}`;
    return afters.length > 0 ? `a ${urgency} in ${slowest}` : [];
  });
  const message = `closes ${counted(closes.length, "gap")}${times.length > 0 ? `, with ${listed(times)}` : ""}`;
  return {
    look: "change",
    title: summary,
    scenarios: closes,
    remarks: [{ file, line, message: caution ? `${message}. ${caution}` : message }],
    patch,
  };
}

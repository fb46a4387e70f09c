// Tried changes and open gaps, in words.

import { isAbsolute, relative, sep } from "node:path";
import { diffArrays, formatPatch, structuredPatch } from "diff";
import { SECOND } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { formatPlace } from "../../base/problem.js";
import { listed, roughly } from "../../base/words.js";
import type { Advised, TriedChange } from "../../check/fix/advise.js";
import type { EditKind } from "../../check/fix/edit.js";
import type { Need } from "../../check/fix/needs.js";
import type { Declined } from "../../check/fix/search.js";
import { byteOrderMark } from "../../check/fix/write.js";
import { reversedInhibitionProblems } from "../../check/rules/inhibitions.js";
import type { ExporterKind } from "../../model/metrics/family.js";
import { MAY_HOLD_SECRET } from "../explain/source.js";
import type { ScenarioResult } from "../result.js";
import { describeCaveat } from "../words/caveats.js";
import type { Advice, Change } from "./advice.js";

export function adviceOf({ changes, open, fragile, final }: Advised): Advice {
  const { ruleSet, routing } = final.draft.monitoring;
  const holdsOnlyRules = (file: string): boolean =>
    file !== routing?.file && ruleSet.groups.some(({ node }) => node.file === file);
  return {
    changes: changes.map((change) => describeChange(change, holdsOnlyRules(change.place.file))),
    open: [
      ...[...open].map(([scenario, need]) => ({ scenario, needs: describeNeed(need) })),
      ...fragile.map((scenario) => ({
        scenario,
        needs: "more margin: the changes catch it, but not on another seed or at another size",
      })),
    ],
  };
}

export function adviceNotes(advised: Advised): string[] {
  return [...inhibitionNotes(advised), ...declinedNotes(advised)];
}

/** An inhibition that did no harm while no ticket could fire does once one can. */
function inhibitionNotes({ changes, final }: Advised): string[] {
  const { config, routing } = final.draft.monitoring;
  const helpsTickets = changes.some((change) =>
    describeChange(change, false).told.some(({ urgency }) => urgency === "ticket"),
  );
  return (routing && helpsTickets ? reversedInhibitionProblems(config, routing) : []).map(
    (problem) => `${formatPlace(problem)}: ${problem.message}, and these changes raise more tickets. ${problem.next}`,
  );
}

/** Why the edit that a reader expects isn't there. */
function declinedNotes({ declined }: Advised): string[] {
  if (!declined) return [];
  const { edit, mends, harms } = declined;
  const harm = `That would be in time for ${listed(mends, 3)}, but ${harms} would then fail`;
  return [`Tried, and turned down: ${describeEdit(edit.does).replace(/^./, (first) => first.toLowerCase())}. ${harm}.`];
}

/** The untried hint at the same line must not send anyone into that harm. */
function warnOfHarm(results: ScenarioResult[], { edit, mends, harms }: Declined): void {
  if (edit.does.kind !== "replace") return;
  const { file, line } = edit.place();
  const details = results
    .filter(({ name, scenario = name }) => mends.includes(scenario))
    .flatMap(({ expectations }) => expectations.flatMap((one) => one.details));
  for (const detail of details)
    if (detail.next && detail.file === file && detail.line === line)
      detail.next = `\`${edit.does.to}\` would be in time, but ${harms} would then fail.`;
}

/** Gives each expectation that a change meets its `remedy`. */
export function addRemedies(results: ScenarioResult[], { changes, declined }: Advised): void {
  if (declined) warnOfHarm(results, declined);
  for (const [closed, together] of groupBy(
    changes.flatMap((change) => change.closes.map((judgement) => ({ change, judgement }))),
    ({ judgement }) => judgement,
  )) {
    const { name, protocol } = closed.record.plan;
    const { expectations } = results.find(
      (result) => (result.scenario ?? result.name) === name && result.protocol === protocol,
    )!;
    const { place, doubts } = together[0]!.change;
    const edits = together.map(({ change }) => describeEdit(change.does)).join("; ");
    for (const { expected, expectation, reason, alerts } of closed.checks) {
      const unmet = expectations.find((one) => one.expected === expected && one.status === "fail");
      if (!unmet || expectation?.kind !== "told" || reason.kind !== "arrived") continue;
      const outcome = `${expectation.urgency === "page" ? "paged" : "a ticket"} in ${roughly(reason.after)}`;
      const message = `${edits}: ${outcome}${doubts.length > 0 ? ", if what is guessed is right" : ""}`;
      unmet.remedy = { message, alert: alerts![0]!.name, place, after: reason.after / SECOND };
    }
  }
}

function describeChange(change: TriedChange, isPublic: boolean): Change {
  const { does, place, closes, doubts, madeFrom } = change;
  const arrivals = closes.flatMap(({ record, checks }) =>
    checks.flatMap(({ expectation, reason }) =>
      expectation?.kind === "told" && reason.kind === "arrived"
        ? { scenario: record.plan.name, urgency: expectation.urgency, after: reason.after / SECOND }
        : [],
    ),
  );
  const slowest = [...groupBy(arrivals, ({ scenario, urgency }) => `${scenario} ${urgency}`).values()].map(
    (same) => same.sort((a, b) => b.after - a.after)[0]!,
  );
  const patch = patchOf(change, isPublic);
  const cautions = [
    doubts.length > 0 && `\`run\` may still say \`unknown\`, as ${listed(doubts.map(describeCaveat), 2)}.`,
    does.kind === "new_rule" &&
      does.assumesBuckets &&
      `It rests on a guess: that ${does.assumesBuckets} has the default buckets.`,
    madeFrom && `A tool makes this file, so make the edit in ${madeFrom.template ?? "its source"}.`,
    patch === "" && "The patch is left out, as its lines may hold a secret.",
  ].filter(Boolean);
  return {
    ...place,
    summary: describeEdit(does),
    patch,
    closes: [...new Set(closes.map(({ record }) => record.plan.name))],
    told: slowest,
    ...(cautions.length > 0 && { caution: cautions.join(" ") }),
  };
}

/** Reports get posted on pull requests, so a patch has only as much context as holds no secret. */
function patchOf({ place: { file }, before, after, madeFrom }: TriedChange, isPublic: boolean): string {
  const path = (isAbsolute(file) ? relative(".", file) : file).replaceAll(sep, "/");
  const mark = madeFrom ? "" : byteOrderMark(file);
  const patches = [3, 2, 1, 0].map((context) =>
    structuredPatch(`a/${path}`, `b/${path}`, mark + before, mark + after, undefined, undefined, { context }),
  );
  const safe = patches.find(
    ({ hunks }) => isPublic || !hunks.some(({ lines }) => lines.some((line) => MAY_HOLD_SECRET.test(line))),
  );
  return safe ? formatPatch(safe).replace(/^=+\n/, "") : "";
}

export function describeEdit(does: EditKind): string {
  switch (does.kind) {
    case "new_rule":
      return `Add the alert ${does.alert}`;
    case "expression":
      return describeRewrite(does.target, does.from, does.to) + (does.holdFor ? `, with \`for: ${does.holdFor}\`` : "");
    case "replace":
      return `In ${does.target}, change \`${does.from}\` to \`${does.to}\``;
    case "add":
      return `Add \`${does.what}\` to ${does.target}`;
    case "remove":
      return `Remove \`${does.what}\` from ${does.target}`;
    case "new_route":
      return `Add a route that takes {${does.matchers.join(", ")}} to "${does.receiver}"`;
    case "new_inhibition":
      return `Have {${does.source}} inhibit {${does.target}}`;
    case "swap_sides":
      return `Swap the source and the target of ${does.target}`;
    case "remove_inhibition":
      return `Remove ${does.target}`;
    case "load":
      return `Have Prometheus load ${does.file}`;
  }
}

/** By its first difference, taken out to whole matchers, windows and numbers. */
function describeRewrite(target: string, from: string, to: string): string {
  const [old, now] = [from, to].map((text) => text.trim().replace(/\s+/g, " ")) as [string, string];
  if (now.startsWith(`${old} `)) return `Add \`${now.slice(old.length + 1)}\` to ${target}`;
  const tokens = (text: string): string[] =>
    text.match(/\w+ ?(?:=~|!~|!=|=) ?"[^"]*"|\[\w+|[<>=!]+ [\d.e]+|[\w:.]+|\S/g)!;
  const parts = diffArrays(tokens(old), tokens(now));
  const [removed, added] = (["removed", "added"] as const).map((side) =>
    parts
      .find((part) => part[side])
      ?.value.filter((token) => !/^[,{}]$/.test(token))
      .join(" ")
      .replace(/^\[\w+$/, "$&]"),
  );
  if (removed && added) return describeEdit({ kind: "replace", target, from: removed, to: added });
  return describeEdit({ kind: added ? "add" : "remove", target, what: (added ?? removed)! });
}

const SOURCES: Record<ExporterKind, string> = {
  monitor: "`monitor`",
  server: "the server wrapper",
  agent: "the client wrapper",
  gateway: "the gateway's metrics",
};

function describeNeed(need: Need): string {
  switch (need.kind) {
    case "status_label":
      return `a label on ${need.metric} with the HTTP status`;
    case "outcome_label":
      return `a label on ${need.metric} that tells a failed call, \`isError\` too, from a good one`;
    case "tool_label":
      return `a label on ${need.metric} with the name of the tool`;
    case "is_error":
      return `${need.metric} to count a result with \`isError\` as a failure`;
    case "http_counter":
      return "a counter of the server's HTTP requests, by status";
    case "call_counter":
      return "a counter of tool calls, by tool and outcome, with `isError` as a failure";
    case "call_histogram":
      return "a histogram of how long tool calls take";
    case "dependency_counter":
      return "a counter of calls to dependencies, which tells a timeout from an error";
    case "monitor":
      return "`monitor`, with its scrape job, manifest and rules: `mcp-firedrill fix --monitor FOLDER` writes them";
    case "exporters": {
      const wrappers = need.exporters.filter((exporter) => exporter !== "monitor");
      return `${listed((wrappers.length > 0 ? need.exporters : (["monitor", "server"] as const)).map((one) => SOURCES[one]))}, with the reference rules`;
    }
    case "stack":
      return `a repair by hand of ${formatPlace({ file: need.problem.file, line: need.problem.line })}: ${need.problem.message}`;
    case "by_hand":
      return "a look by hand: no edit that was tried closes it without harm, and `run` explains it";
  }
}

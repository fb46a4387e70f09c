// What a calibration learnt, for people and as JSON.

import { stringify } from "yaml";
import { counted } from "../../base/counted.js";
import { formatDuration } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { listed } from "../../base/words.js";
import type { Claims } from "../../check/calibrate/calibration.js";
import type { Trial } from "../../check/calibrate/experiment.js";
import type { Contradiction, FamilyResult } from "../../check/calibrate/family-result.js";
import { isCounting } from "../../check/calibrate/ledger.js";
import { countedAs } from "../../check/calibrate/readings.js";
import type { Setting } from "../../check/calibrate/settings.js";
import { isUndecided } from "../../check/calibrate/status.js";
import { UNTRIED } from "../../model/metrics/untried.js";
import { formatLabels } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Calibrated } from "../../real/calibrate/experiments.js";
import type { CalibrationOptions } from "../../real/calibrate/options.js";
import type { Guess } from "../../setup/config/guess.js";
import { UNTRIED_WORDS } from "../words/untried.js";
import { COLUMNS, type Column, sightOf, sightTable } from "./table.js";

export interface Update {
  files: string[];
  /** The declarations that the server contradicted. */
  replaced: Map<string, { was: unknown; now: unknown }>;
  /** Those that are left. */
  guesses: Guess[];
}

export interface CalibrationResult extends Calibrated {
  options: CalibrationOptions;
  claims: Claims;
  families: FamilyResult[];
  settings: Setting[];
  status: "pass" | "fail" | "unknown";
  isCheck: boolean;
  update: Update | undefined;
}

const REQUESTS: Record<Trial, string> = {
  opening: "requests that open a connection",
  listing: "tools/list requests",
  health: "health checks",
  call: "successful calls",
  other_call: "successful calls to a second tool",
  is_error: "calls that returned isError",
  wrong_token: "calls with a wrong token",
  unfit_arguments: "calls with unfit arguments",
  raised: "calls that raised an error",
  malformed: "malformed requests",
  invalid: "requests that weren't JSON-RPC 2.0",
  unknown_tool: "calls to an unknown tool",
  notification: "notifications",
  stream: "open streams",
  cancellation: "cancelled calls",
  hang_up: "calls whose caller hung up",
  dependency_timeout: "calls whose dependency hung",
  dependency_error: "calls whose dependency failed",
};

export function calibrationJson(result: CalibrationResult): object {
  const { status, families, settings, update } = result;
  const described = families.map((one) => ({
    name: one.name,
    state: one.state,
    ...(one.why && { why: whyUnexplained(one) }),
    ...(one.family && {
      layer: one.family.source,
      failures: Object.fromEntries(Object.keys(COLUMNS).map((column) => [column, sightOf(one, column as Column)])),
      untried: one.untried,
    }),
    ...(one.claim && { declaration: one.claim }),
    ...(one.contradiction && {
      contradiction: describeContradiction(one.contradiction),
      ...update?.replaced.get(one.name),
    }),
  }));
  return { status, families: described, settings, notes: notesOf(result), written: update?.files ?? [] };
}

export function calibrationText(result: CalibrationResult): string {
  const { families, claims, measurements, settings, update, isCheck } = result;
  // A runtime's families and plain gauges would crowd out the rest.
  const shown = families.filter(({ name, claim, state }) => {
    const paged = measurements.families.get(name);
    return paged && (state === "measured" || (isCounting(paged) && (claim || !claims.isUnrelated(name))));
  });
  const unmoved = shown.filter(({ state }) => state === "unmoved");
  const inTable = [...shown.filter(({ state }) => state === "measured"), ...unmoved.filter(({ claim }) => claim)];
  const unexplained = groupBy(
    shown.filter(({ why }) => why),
    whyUnexplained,
  );
  const sections = [
    inTable.length > 0 ? sightTable(inTable) : [],
    [
      ...(unmoved.length > 0 ? [`No experiment moved: ${namesOf(unmoved)}.`] : []),
      ...[...unexplained].map(([why, all]) => `Unexplained: ${namesOf(all)}. ${why}`),
    ],
    isCheck || update ? families.flatMap((one) => contradictionLines(one, result)) : [],
    isCheck || update ? settings.flatMap((one) => settingLine(one, isCheck)) : [],
    notesOf(result),
    verdictOf(result),
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => `\n${lines.join("\n")}`)
    .join("\n");
}

const namesOf = (families: FamilyResult[]): string =>
  listed(
    families.map(({ name }) => name),
    8,
  );

function whyUnexplained({ why, readings }: FamilyResult): string {
  if (why === "drowned")
    return "Other traffic drowned the experiments. Calibrate at a quieter time, or on a replica of your own.";
  const odd = readings.find((one) => one.is === "odd");
  if (!odd) return "No declaration reproduces what was counted.";
  const { count, trial } = odd.experiment;
  return `The rise was ${Number(odd.rise.toPrecision(3))} for ${count} ${REQUESTS[trial]}.`;
}

function describeContradiction(contradiction: Contradiction): string {
  switch (contradiction.kind) {
    case "scrape":
      return contradiction.message;
    case "missing":
      return "no metrics page has it";
    case "layer":
      return "it is counted at another layer";
    case "background":
      return contradiction.isCounted ? "it counts health checks or scrapes" : "it counts no health checks";
    case "replay": {
      const { reading, expected, isOfAmount } = contradiction.mismatch;
      const requests = `${reading.experiment.count} ${REQUESTS[reading.experiment.trial]}`;
      if (isOfAmount) return `its sum for ${requests} is not their duration in that unit`;
      const under = (labels: Labels): string =>
        formatLabels(labels) === "{}" ? "them" : `them under ${formatLabels(labels)}`;
      const real = reading.is === "counted" ? under(reading.labels) : reading.is === "odd" ? reading.rise : "none";
      return `of ${requests}, the server counted ${real}, and the declaration counts ${expected ? under(expected) : "none"}`;
    }
  }
}

function contradictionLines({ name, contradiction, state }: FamilyResult, result: CalibrationResult): string[] {
  const { update, claims } = result;
  // That a guess gave way to a measurement is no news.
  if (!contradiction || (update && state === "measured" && claims.families.get(name)?.isGuess)) return [];
  const inline = (value: unknown): string => stringify(value, { collectionStyle: "flow", lineWidth: 0 }).trim();
  const { was, now } = update?.replaced.get(name) ?? {};
  return [
    `${name}: ${describeContradiction(contradiction)}.`,
    ...(was ? [`  was: ${inline(was)}`] : []),
    ...(update ? [`  now: ${now ? inline(now) : "undeclared"}`] : []),
  ];
}

function settingLine({ key, value, was }: Setting, isCheck: boolean): string[] {
  return was !== undefined ? [`${key} is ${value}, and not ${was}.`] : isCheck ? [] : [`${key}: ${value}`];
}

function notesOf({ families, options, unprovoked, lag, update, isCheck }: CalibrationResult): string[] {
  const handlers = families.filter(({ family }) => family?.source === "handler");
  const sights = handlers.map((one) => sightOf(one, "is_error"));
  const untried = UNTRIED.filter((one) => families.some((family) => family.untried.includes(one)));
  const byOption = groupBy(untried, (one) => UNTRIED_WORDS[one].option);
  const given: Record<string, unknown> = { "--dependency": options.dependency };
  const isOdd = families.some(({ why, family }) => why === "odd" && !family) && !families.some(({ family }) => family);
  const notes = [
    sights.includes("blind") && !sights.includes("seen") && "No metric counts a returned isError as a failure.",
    // If some family tells the two apart, the call can't have raised.
    sights.includes("seen") &&
      !handlers.some(
        (one) =>
          sightOf(one, "is_error") === "blind" &&
          [sightOf(one, "raised"), sightOf(one, "dependency_error")].includes("seen"),
      ) &&
      `The wire can't show whether ${options.failingCall?.tool} returned its error or raised it. If it raised, give it as --raising-call.`,
    ...[...byOption].map(([option, all]) => {
      const how = option && !given[option] ? `Add ${option}.` : "Check your code, and take it off `untried`.";
      return `Not tried: ${listed(all.map((one) => UNTRIED_WORDS[one].what))}. A result that depends on that is unknown. ${how}`;
    }),
    Object.values(unprovoked).includes("not_held") &&
      "The calls ended while the proxy should have held them. The server may have a cache, or ask by POST, which only --include-writes holds.",
    Object.values(unprovoked).includes("timed_out") &&
      "The server gave up on its dependency before a caller could leave. Raise its timeout to 3s for the calibration.",
    unprovoked.dependency_timeout === "no_timeout" &&
      `The server waited for its dependency for all of --time-limit, ${formatDuration(options.timeLimit)}.`,
    ...Object.entries(unprovoked).map(
      ([trial, why]) =>
        why === "other_answer" && `Left out, as they didn't all end as intended: ${REQUESTS[trial as Trial]}.`,
    ),
    options.dependency && "When this command ends, so does its proxy. Point the server back at its dependency.",
    lag !== undefined && `The pages were given ${formatDuration(lag)} to show each request.`,
    !options.dependency &&
      families.some((one) => one.why === "no_fit" && followsOneTool(one)) &&
      "A family that counts calls to only some tools may be about a dependency. Add --dependency.",
    isOdd && "If there are more replicas, give the page of each. If a page is late, give --refresh.",
    ...families.map(
      ({ name, doubt }) =>
        doubt &&
        !isCheck &&
        `${name} stays a guess: its ${doubt} is not certain. ${options.dependency ? "Check it, and remove its mark." : "Add --dependency, or check it."}`,
    ),
    update?.guesses.some(({ about }) => about === "job" || about === "target") &&
      "The server's job is still a guess, as no static target of prometheus.yml is a page of --metrics. Check it, and remove its mark.",
  ];
  return notes.filter((note) => typeof note === "string");
}

function followsOneTool({ readings }: FamilyResult): boolean {
  return (
    [countedAs(readings, "call"), countedAs(readings, "other_call")].filter((one) => one === "nothing").length === 1
  );
}

function verdictOf({ status, isCheck, update, families }: CalibrationResult): string[] {
  const measured = families.filter(({ state }) => state === "measured");
  if (update) {
    const left = update.guesses.flatMap((guess) =>
      "family" in guess && families.some(({ name }) => name === guess.family) ? guess.family : [],
    );
    return [
      `Measured ${counted(measured.length, "metric")}. Wrote ${listed(update.files)}.`,
      ...(left.length > 0 ? [`Still a guess: ${listed(left, 8)}.`] : []),
      "Next: mcp-firedrill run",
    ];
  }
  if (!isCheck) return ["No family could be measured, so nothing was written. Check that the pages are this server's."];
  if (status === "fail")
    return ["The config no longer reproduces what the server counts. To update it, run this without --check."];
  if (status === "pass") return ["The config reproduces what the server counts."];
  const open = families.filter(isUndecided);
  return [
    `Unknown: ${open.length > 0 ? `nothing could be seen of ${namesOf(open)}` : "no declared family was moved"}.`,
  ];
}

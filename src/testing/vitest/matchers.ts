import type { MatcherResult, MatcherState } from "vitest";
import { parseDuration, SECOND } from "../../base/duration.js";
import { LINKS, type Link } from "../../check/judge/check-result.js";
import { effectiveStatus } from "../../check/result/baseline.js";
import { VERDICTS, type Verdict } from "../../mcp/catalog/verdict.js";
import type { Report, ScenarioResult } from "../../report/result.js";
import { mustExist } from "../../setup/scenario/names.js";
import { type AnyResult, explain, isClientResult } from "../account.js";

interface Firing {
  /** It has at least these. */
  labels?: Record<string, string>;
  /** Counted from the start of the fault, as in `10m`. */
  within?: string;
}

/** Each takes a report, a result or an array of results. It must hold of every one, and under `.not` of none. */
export interface FiredrillMatchers {
  /** Every expectation is met, or the baseline knows of the gap. */
  toPassDrill(): void;
  /** This is the earliest broken link. */
  toBreakAt(link: Link): void;
  /** This alert fired because of the fault. Under `.not`, it didn't fire at all. It takes only a whole report. */
  toHaveFired(alert: string, firing?: Firing): void;
  toHaveVerdict(verdict: Verdict): void;
}

export const matchers = {
  toPassDrill(this: MatcherState, received: unknown): MatcherResult {
    return ofEvery(this, received, "pass", (result) => {
      const standing = isClientResult(result) ? result.status : effectiveStatus(result);
      return standing === "unknown" ? undefined : standing !== "fail";
    });
  },

  toBreakAt(this: MatcherState, received: unknown, link: Link): MatcherResult {
    mustExist("link", link, LINKS, { file: "toBreakAt" });
    return ofEvery(this, received, `break at the ${link}`, (result) => {
      const { status, brokenLink } = ofScenario(result);
      const wasReached = status !== "unknown" && LINKS.indexOf(brokenLink ?? link) >= LINKS.indexOf(link);
      return wasReached ? brokenLink === link : undefined;
    });
  },

  toHaveFired(this: MatcherState, received: unknown, alert: string, firing: Firing = {}): MatcherResult {
    // Only a report lists the rules, and without them a misspelt name would pass under `.not`.
    if (!isReport(received)) throw new TypeError("toHaveFired takes the whole report that run() gives");
    const inScope = received.rules.filter(({ state }) => state !== "out_of_scope").map((rule) => rule.alert);
    mustExist("alert in scope", alert, inScope, { file: "toHaveFired" });
    const { labels = {}, within } = firing;
    const limit = within === undefined ? Infinity : parseDuration(String(within));
    if (limit === undefined) throw new TypeError(`within cannot be "${within}": give a duration such as 10m`);
    const wanted = [alert, firing.labels && JSON.stringify(labels), within && `within ${within}`].filter(Boolean);
    return ofEvery(this, received, `fire ${wanted.join(" ")}`, (result) => {
      const { alerts, onset } = ofScenario(result);
      if (!isSound(result)) return undefined;
      return alerts.some(
        (one) =>
          one.name === alert &&
          (one.caused || this.isNot) &&
          (one.firedAt - onset) * SECOND <= limit &&
          Object.entries(labels).every(([name, value]) => one.labels[name] === value),
      );
    });
  },

  toHaveVerdict(this: MatcherState, received: unknown, verdict: Verdict): MatcherResult {
    mustExist("verdict", verdict, VERDICTS, { file: "toHaveVerdict" });
    return ofEvery(this, received, `be ${verdict}`, (result) =>
      isSound(result) && result.verdict ? result.verdict === verdict : undefined,
    );
  },
};

/** `holds` is undefined where a result proves nothing either way, and that fails with `.not` too. */
function ofEvery(
  { isNot }: MatcherState,
  received: unknown,
  claim: string,
  holds: (result: AnyResult) => boolean | undefined,
): MatcherResult {
  const wrong = resultsIn(received).filter((result) => holds(result) !== !isNot);
  const heading = claim === "pass" && !isNot ? [] : [`expected ${isNot ? "no" : "each"} run to ${claim}`];
  return {
    pass: (wrong.length === 0) !== Boolean(isNot),
    message: () => [...heading, ...wrong.map(explain)].join("\n"),
  };
}

/** It is not unknown, whatever the baseline says, its faults touched something, and its rules evaluated. */
function isSound(result: AnyResult): boolean {
  if (result.status === "unknown") return false;
  return isClientResult(result) || !result.expectations.some(({ cause }) => cause === "untouched" || cause === "error");
}

function ofScenario(result: AnyResult): ScenarioResult {
  if (isClientResult(result)) throw new TypeError("a client's result has no links and no alerts");
  return result;
}

function isReport(value: unknown): value is Report {
  return Array.isArray((value as Report | undefined)?.scenarios);
}

function resultsIn(received: unknown): AnyResult[] {
  const all = (isReport(received) ? received.scenarios : [received].flat()) as Partial<AnyResult>[];
  if (all.length > 0 && all.every((one) => one?.name !== undefined && one.status !== undefined))
    return all as AnyResult[];
  throw new TypeError(
    received instanceof Promise
      ? "this is a promise: await it first"
      : "expected a report, or at least one result of run() or checkClient()",
  );
}

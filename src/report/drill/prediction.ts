// What `run` expected, beside what the stack did.

import type { CheckResult, Link, Status } from "../../check/judge/check-result.js";
import { LINKS } from "../../check/judge/check-result.js";
import type { Judgement } from "../../check/judge/judge.js";
import type { Drilled } from "../../real/drill/drill.js";
import { checkMessage } from "../words/checks.js";

export interface Predicted {
  status: Status;
  brokenLink?: Link | undefined;
  /** On all that both decided. Null if there is no alert or quiet that both did. */
  agrees: boolean | null;
  expectations: { expected: string; status: CheckResult["status"]; message: string }[];
}

export function predicted(drilled: Drilled): Predicted | undefined {
  const { run } = drilled.preflight.prediction;
  if (!run) return undefined;
  const pairs = comparable(drilled, run);
  const isDecided = pairs.some(([real]) => real.quietFor || real.expectation?.kind === "told");
  return {
    status: run.status,
    brokenLink: run.brokenLink,
    agrees: pairs.some(differ) ? false : isDecided ? true : null,
    expectations: run.checks.map((check) => ({
      expected: check.expected,
      status: check.status,
      message: checkMessage(check, run.record),
    })),
  };
}

export function predictionNotes(drilled: Drilled): string[] {
  const { judgement, preflight } = drilled;
  const { run, whyNoRun } = preflight.prediction;
  if (!run) return whyNoRun ? [`\`run\` predicts nothing, as ${whyNoRun}.`] : [];
  const flaws = comparable(drilled, run)
    .filter(differ)
    .map(
      ([real, modelled]) =>
        `A flaw in the model, on ${real.expected}: in \`run\`, ${checkMessage(modelled, run.record)}; really, ${checkMessage(real, judgement.record)}.`,
    );
  // A note of its own, since the terminal cuts a long one short.
  const advice = "Don't rely on `run` for this until the two agree. Run `calibrate`, or edit the config or its files.";
  return [
    `\`run\` expected ${verdictOf(run)}. The stack gave ${verdictOf(judgement)}.`,
    ...flaws,
    ...(flaws.length > 0 ? [advice] : []),
  ];
}

function verdictOf({ status, checks, record }: Judgement): string {
  const alike = checks.filter((check) => check.status === status);
  const telling = alike.find(({ expectation, quietFor }) => quietFor || expectation?.kind === "told") ?? alike[0];
  return telling ? `${status} (${checkMessage(telling, record)})` : status;
}

/** The checks that both decided, without those that `run` fails at a link which the drill didn't test. */
function comparable({ judgement, preflight }: Drilled, run: Judgement): [CheckResult, CheckResult][] {
  const isDecided = ({ status }: CheckResult): boolean => status === "pass" || status === "fail";
  const named = ({ checks }: Judgement, name: string): CheckResult[] =>
    checks.filter(({ expected }) => expected === name);
  const isTested = ({ brokenLink = "wire" }: CheckResult): boolean =>
    LINKS.indexOf(brokenLink) <= LINKS.indexOf(run.record.routed ? preflight.options.upTo : "rule");
  return judgement.checks.flatMap((real): [CheckResult, CheckResult][] => {
    const modelled = named(run, real.expected)[named(judgement, real.expected).indexOf(real)];
    return modelled && [real, modelled].every((check) => isDecided(check) && isTested(check)) ? [[real, modelled]] : [];
  });
}

function differ([real, modelled]: [CheckResult, CheckResult]): boolean {
  return real.status !== modelled.status;
}

import { statSync } from "node:fs";
import type { Problem } from "../../base/problem.js";
import type { Source } from "../../base/read.js";
import { readShared } from "../../prometheus/files/kubernetes.js";
import { blindSpot } from "../judge/blind-spot.js";
import { explainRuling, rulesFor } from "../judge/explain.js";
import { type Detail, type Explained, resultOf, type ScenarioResult } from "../judge/result.js";
import type { Cause, Ruling } from "../judge/ruling.js";
import type { Examined } from "./examiner.js";
import type { FindRemedy } from "./remedy.js";
import type { Subject } from "./subject.js";

/** The rules are what is missing. */
const GAPS: (Cause | undefined)[] = ["never", "unmeasured", "late", "uncaused", undefined];

/** The result of a run. Only what didn't pass costs any more work. */
export async function explained(
  subject: Subject,
  { judgement, inquiry }: Examined,
  findRemedy?: FindRemedy,
): Promise<ScenarioResult> {
  const explanations = new Map<Ruling, Explained>();
  for (const ruling of judgement.rulings) {
    const { status, cause, expectation, place } = ruling;
    if (status === "pass" || status === "untested") continue;
    const found = explainRuling(ruling, judgement, inquiry);
    const details =
      found.length === 0 && place ? [{ ...place, message: expectation ? "expected here" : "declared here" }] : found;
    const explanation: Explained = { details: details.map((detail) => withSource(detail, inquiry.ruleSet.sources)) };
    explanations.set(ruling, explanation);
    if (expectation?.kind !== "told" || !GAPS.includes(cause) || judgement.brokenLink === "wire") continue;
    explanation.remedy = await findRemedy?.(subject, expectation);
    if (cause !== "never" && cause !== "unmeasured") continue;
    const read = rulesFor(expectation, inquiry).flatMap(({ index }) =>
      inquiry.scope.inputs[index]!.flatMap(({ kind, families }) => (kind === "modelled" ? families : [])),
    );
    explanation.reason = blindSpot(subject.symptom(), read, inquiry.changed(), expectation.urgency);
  }
  return resultOf(judgement, explanations);
}

/** Reports get posted on pull requests, and an Alertmanager config on one line, or in base64, holds its secrets. */
const MAY_HOLD_SECRET = /(url|key|token|secret|password|credentials)\\?["']?\s*:|[A-Za-z\d+/]{60}/i;

/** Adds the text of the line that a problem points at. A pipe can't be read twice, so those `loaded` come first. */
export function withSource<T extends Problem>(problem: T, loaded: Source[]): T & Detail {
  const { file, line } = problem;
  if (file === undefined || line === undefined) return problem;
  const path = file === "<stdin>" ? "-" : file;
  const canRead = path === "-" || statSync(path, { throwIfNoEntry: false })?.isFile();
  const found = loaded.find((one) => one.file === file) ?? (canRead ? readShared(path) : undefined);
  const source = found?.text.split(/\r\n?|\n/, line)[line - 1];
  return source === undefined || MAY_HOLD_SECRET.test(source) ? problem : { ...problem, source };
}

// The `--json` document, and all that any report reads: results with their words. Times are seconds.
import type { Place, Problem } from "../base/problem.js";
import type { CheckResult, Status } from "../check/judge/check-result.js";
import type { Judgement } from "../check/judge/judge.js";
import { conclude } from "../check/judge/judge.js";
import { reportCheck } from "../check/judge/secrets.js";
import type { BaselineComparison } from "../check/result/baseline.js";
import type { Chart } from "../check/result/chart.js";
import type { Impact } from "../check/result/impact.js";
import type { CheckSummary, RuleResult, RunSummary } from "../check/result/summary.js";
import { summarizeCheck, summarizeRun } from "../check/result/summary.js";
import type { Advice } from "./fix/advice.js";
import { checkMessage } from "./words/checks.js";
import { type Question, questionOf } from "./words/questions.js";

/** A remark on a spot in a user's file. `source` is the text of that line. */
export interface Detail extends Problem {
  source?: string;
}

/** The tried change that meets an expectation: the alert that then arrives, where the edit is, and how soon. */
export interface Remedy {
  message: string;
  alert: string;
  place: Place;
  after: number;
}

export interface ExpectationResult extends CheckSummary {
  message: string;
  details: Detail[];
  /** What keeps it unknown. */
  questions?: Question[];
  /** Why the rules can't see this fault. */
  reason?: string;
  remedy?: Remedy;
}

export interface BaselineNote extends Pick<BaselineComparison, "state" | "place"> {
  message: string;
}

export interface ScenarioResult extends RunSummary {
  expectations: ExpectationResult[];
  /** A command that repeats a run that didn't pass. */
  replay?: string;
  baseline?: BaselineNote;
  /** Set if it is worse than the baseline has it: what it used to do, and where the baseline says so. */
  regression?: Omit<BaselineNote, "state">;
  /** Of a simulated run that didn't pass. */
  impact?: Impact;
  /** For the HTML report alone. */
  chart?: Chart;
}

export interface Report extends Advice {
  /** What the exit code follows. It is the worst scenario's, unless the baseline knows of that gap. */
  status: Status;
  /** Of a config with `servers`: those that ran. */
  servers?: { name: string; status: Status }[];
  /** What is wrong before any scenario runs. */
  findings: (Detail & { alert?: string })[];
  /** What the results rest on, and what they leave untested. */
  notes: string[];
  scenarios: ScenarioResult[];
  rules: RuleResult[];
}

export type Explained = Pick<ExpectationResult, "details" | "reason" | "remedy">;

export function scenarioResult(
  judgement: Judgement,
  explanations: ReadonlyMap<CheckResult, Explained> = new Map(),
): ScenarioResult {
  const { record, checks } = judgement;
  const worded = (check: CheckResult): ExpectationResult => ({
    ...summarizeCheck(check),
    message: checkMessage(check, record),
    details: [],
    questions: check.status === "unknown" ? check.caveats?.map(questionOf) : undefined,
    ...explanations.get(check),
  });
  const result = { ...summarizeRun(judgement), expectations: checks.map(worded) };
  if (!record.plan.secrets) return result;
  // Only the finished report can be searched for secrets, so this one check comes after the judge.
  const searched = reportCheck(result, record.plan.secrets);
  const { status, brokenLink } = conclude(judgement, [...checks, searched]);
  return { ...result, status, brokenLink, expectations: [...result.expectations, worded(searched)] };
}

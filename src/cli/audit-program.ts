// `audit -- CMD…`: the convergence scenarios against an agent in any language.
import { setMaxListeners } from "node:events";
import { constants } from "node:os";
import { formatDuration, MINUTE, SECOND } from "../base/duration.js";
import { printable } from "../base/printable.js";
import { InputError } from "../base/problem.js";
import { listed } from "../base/words.js";
import type { Status } from "../check/judge/check-result.js";
import { explain } from "../testing/account.js";
import { judgeClient } from "../testing/client/judge.js";
import { programObserver } from "../testing/client/observe-program.js";
import { type ClientResult, withoutUnspoken } from "../testing/client/result.js";
import { CONVERGENCE_SCENARIOS, planTrials, type Trial } from "../testing/client/trial.js";
import { withholding } from "../testing/client/withhold.js";
import { selectScenarios } from "../testing/scenario.js";
import { EXIT, printJson } from "./output.js";
import { parseDurationFlag } from "./target-options.js";

/** A longer policy can't be seen to hold within half a minute. */
const LONGEST_MAX_AGE = 10 * SECOND;
/** Added to `--max-age`, since each listing takes some time too. */
const AGE_SLACK = 2 * SECOND;

export interface ProgramFlags {
  maxAge?: string;
  withholds?: string[];
  json?: boolean;
}

export async function auditProgram(command: string[], options: ProgramFlags): Promise<void> {
  const declared = parseDurationFlag("--max-age", options.maxAge);
  const maxAge = declared !== undefined && declared <= LONGEST_MAX_AGE ? declared : undefined;
  // The programs are killed as this process exits.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const)
    process.once(name, () => process.exit(128 + constants.signals[name]));

  const judged = withoutUnspoken(await judgeAll(command, maxAge, options.withholds ?? []));
  const scenarios = declared === maxAge ? judged : judged.map((result) => withUntestedPolicy(result, declared!));
  const status = (["fail", "unknown"] as const).find((one) => scenarios.some(({ status }) => status === one)) ?? "pass";
  const unspoken = [...new Set(scenarios.flatMap((result) => result.unspoken))];
  if (options.json) printJson({ status, unspoken, scenarios });
  else console.log(printable(report(scenarios, unspoken)));
  process.exitCode = EXIT[status];
}

/** All at once, since they mostly wait. The first program to fail ends the others. */
async function judgeAll(command: string[], maxAge: number | undefined, withheld: string[]): Promise<ClientResult[]> {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const judge = async (trial: Trial): Promise<ClientResult> => {
    const maxAgeMs = maxAge === undefined ? null : maxAge + AGE_SLACK;
    const programs = await programObserver({ command, maxAgeMs, signal: stop.signal });
    const observer = withholding(programs, withheld);
    try {
      return await judgeClient(trial, { name: "the agent", observer, maxAgeMs, soundMaxAge: maxAge && MINUTE });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const where = `${trial.name} on ${trial.protocol}`;
      throw new InputError(error.problems.map((problem) => ({ ...problem, message: `${where}: ${problem.message}` })));
    } finally {
      programs.close();
    }
  };
  // Scenarios that differ only in their own agents are one and the same to this agent.
  const begun = new Map<string, Promise<ClientResult>>();
  const results = selectScenarios(CONVERGENCE_SCENARIOS)
    .flatMap((scenario) => planTrials(scenario))
    .map(async (trial) => {
      const key = JSON.stringify([trial.setup.world.server, trial.setup.changes]);
      if (!begun.has(key)) begun.set(key, judge(trial));
      return { ...(await begun.get(key)!), name: trial.name };
    });
  try {
    return await Promise.all(results);
  } finally {
    stop.abort();
    await Promise.allSettled(results);
  }
}

/** The agent was judged as if it had no policy. What a later refresh might have mended is neither passed nor failed. */
function withUntestedPolicy(result: ClientResult, maxAge: number): ClientResult {
  const { status, verdict, evidence } = result;
  const isFaithful = evidence.clientDigest === evidence.discoveredDigest;
  if (status === "unknown" || verdict === "converged" || verdict === "incomplete" || !isFaithful) return result;
  return {
    ...result,
    status: "unknown",
    reason: `${result.reason} A refresh within ${formatDuration(maxAge)} would come after the audit has ended.`,
    next: `For the audit, have the agent refresh within ${formatDuration(LONGEST_MAX_AGE)}, and give that as --max-age.`,
  };
}

function report(results: ClientResult[], unspoken: string[]): string {
  const width = Math.max(...results.map(({ name }) => name.length));
  const rows = results.map(({ status, name, protocol, verdict }) =>
    [status.toUpperCase().padEnd(7), name.padEnd(width), protocol, verdict].join("  "),
  );
  // One cause often shows in many scenarios.
  const accounts = new Map<string, string>();
  for (const result of results.filter(({ status, verdict }) => status !== "pass" || verdict !== "converged")) {
    const plain = { ...result, tidying: [], unspoken: [] };
    const cause = explain({ ...plain, name: "", protocol: "" });
    if (!accounts.has(cause)) accounts.set(cause, explain(plain));
  }
  const { tidying } = results.reduce((most, one) =>
    one.tidying.join().length > most.tidying.join().length ? one : most,
  );
  const count = (wanted: Status): number => results.filter(({ status }) => status === wanted).length;
  const summary = [
    ...(tidying.length > 0 ? [`As it tidies tools, the agent ${tidying.join("; ")}.`] : []),
    ...(unspoken.length > 0 ? [`The agent doesn't speak ${listed(unspoken)}.`] : []),
    `${count("pass")} passed, ${count("fail")} failed, ${count("unknown")} unknown.`,
  ];
  return [rows.join("\n"), ...accounts.values(), summary.join("\n")].join("\n\n");
}

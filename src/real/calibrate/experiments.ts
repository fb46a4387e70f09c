// The experiments of a calibration, on the real clock.

import { SECOND } from "../../base/duration.js";
import { InputError } from "../../base/problem.js";
import { type Measurements, TRIALS, type Trial } from "../../check/calibrate/experiment.js";
import type { SyntheticCall } from "../../mcp/probe/synthetic.js";
import type { Response } from "../../mcp/protocol/response.js";
import type { Connection } from "../drill/proxy.js";
import { Bench, LEAST_WAIT, type Request, type Timed } from "./bench.js";
import { Caller } from "./caller.js";
import type { Dependency } from "./dependency.js";
import { breakDependency, type Unprovoked } from "./dependency-experiments.js";
import { measureLag } from "./lag.js";
import type { Pages, Round } from "./pages.js";
import type { CalibrationPlan } from "./plan.js";

export interface Calibrated {
  measurements: Measurements;
  /** The experiments that were tried, and didn't bring about what they are for. */
  unprovoked: Unprovoked;
  /** How late the pages show a request, if they are late. */
  lag: number | undefined;
  /** The scrapes before and after some health checks and an idle moment. */
  quiet: [Round, Round];
}

interface Rig {
  connection: Connection;
  pages: Pages;
  dependency: Dependency | undefined;
  signal: AbortSignal;
}

const IDLE = 2 * SECOND;

const succeeded = ({ outcome }: Timed): boolean => outcome === "ok";
/** The tool ran, and failed. */
const failed = ({ outcome, status }: Timed): boolean =>
  outcome === "tool_error" || (outcome === "protocol_error" && status < 300) || status === 500;
const refused = ({ outcome, status }: Timed): boolean => outcome !== "ok" && status > 0 && status !== 429;

export async function runExperiments(plan: CalibrationPlan, rig: Rig): Promise<Calibrated> {
  const caller = new Caller(rig.connection, plan.options.target.url!, plan.discovery);
  try {
    return await experimentsBy(caller, plan, rig);
  } finally {
    await caller.close();
  }
}

async function experimentsBy(
  caller: Caller,
  plan: CalibrationPlan,
  { pages, dependency, signal }: Rig,
): Promise<Calibrated> {
  const { options, unfitCall, unknownTool } = plan;
  const bench = new Bench(pages, caller, dependency, signal);
  const unprovoked: Unprovoked = {};
  const run = async (
    trial: Trial,
    request: Request,
    send: (turn: number) => Promise<Response>,
    isWanted: (answer: Timed) => boolean,
  ) => {
    if (!(await bench.record(trial, request, await bench.send(TRIALS[trial], send), isWanted)))
      unprovoked[trial] = "other_answer";
  };
  const calling = ({ tool }: SyntheticCall): Request => ({ method: "tools/call", tool });
  const runCall = async (trial: Trial, call: SyntheticCall | undefined, isWanted: (answer: Timed) => boolean) => {
    if (call) await run(trial, calling(call), (turn) => caller.call(turn, call), isWanted);
  };

  await caller.renewToken();
  await caller.connect();
  const [call, otherCall] = await workingCalls(plan, caller, bench);
  if (dependency?.requests === 0) {
    const next = "Point the server at the address of --listen, and name a tool that needs the dependency with --call.";
    throw new InputError({ message: `a call to ${call.tool} sent nothing through the proxy`, next });
  }
  const lag = options.refresh ?? (await measureLag(bench, (turn) => caller.call(turn, call)));
  bench.wait = LEAST_WAIT + (lag ?? 0);
  await bench.close();

  await run("opening", { method: caller.openingMethod, tool: "" }, () => caller.open(), succeeded);
  await caller.announce();
  await bench.close();
  await run("listing", { method: "tools/list", tool: "" }, (turn) => caller.list(turn), succeeded);
  const beforeQuiet = pages.last;
  await bench.rest(IDLE);
  const health = options.target.health?.live ?? options.target.health?.ready;
  if (health) await run("health", { verb: "GET", method: "", tool: "" }, () => caller.askHealth(health), succeeded);
  const quiet: [Round, Round] = [beforeQuiet, pages.last];

  await runCall("call", call, succeeded);
  if (unprovoked.call) {
    const next = "Name a tool that always succeeds with --call, and lift any rate limit for the calibration.";
    throw new InputError({ message: `some of ${TRIALS.call} calls to ${call.tool} failed`, next });
  }
  await bench.rest(0);
  await runCall("other_call", otherCall, succeeded);
  await runCall("is_error", options.failingCall, ({ outcome }) => outcome === "tool_error");
  const isDenied = ({ status }: Timed): boolean => status === 401 || status === 403;
  if (caller.hasCredentials)
    await run("wrong_token", calling(call), (turn) => caller.callWithWrongToken(turn, call), isDenied);
  await runCall("unfit_arguments", unfitCall, refused);
  await bench.rest(IDLE);
  await runCall("raised", options.raisingCall, failed);
  const hasErrorStatus = ({ status }: Timed): boolean => status >= 400 && status !== 429;
  await run("malformed", { method: "", tool: "" }, (turn) => caller.sendMalformed(turn), hasErrorStatus);
  // Many servers answer these with a 200, which is no news to the user.
  const invalid = await bench.send(TRIALS.invalid, (turn) => caller.sendInvalid(turn));
  await bench.record("invalid", { method: "ping", tool: "" }, invalid, hasErrorStatus);
  await runCall("unknown_tool", { tool: unknownTool }, refused);
  await bench.rest(IDLE);
  if (dependency) Object.assign(unprovoked, await breakDependency(dependency, call, caller, bench, plan));
  return { measurements: bench.measurements(plan.discovery.protocol), unprovoked, lag, quiet };
}

/** Also makes sure that the calls which must fail do, before any more is sent. */
async function workingCalls(
  { calls, isCallGiven, options }: CalibrationPlan,
  caller: Caller,
  bench: Bench,
): Promise<[SyntheticCall, SyntheticCall?]> {
  const once = async (call: SyntheticCall): Promise<Timed> => (await bench.send(1, () => caller.call(0, call)))[0]!;
  const working: SyntheticCall[] = [];
  for (const call of calls) {
    if (working.length === 2) break;
    const { outcome } = await once(call);
    if (outcome === "ok") working.push(call);
    else if (isCallGiven && call === calls[0])
      throw new InputError({
        message: `the call to ${call.tool} ended in ${outcome}`,
        next: "Give --call and --arguments that succeed.",
      });
  }
  if (working.length === 0) {
    const next = "Name one with --call TOOL, and give its --arguments.";
    throw new InputError({ message: "no read-only tool succeeded with made-up arguments", next });
  }
  for (const [flag, call, isWanted, wanted] of [
    ["failing", options.failingCall, ({ outcome }: Timed) => outcome === "tool_error", "return isError"],
    ["raising", options.raisingCall, failed, "raise an error"],
  ] as const) {
    const answer = call && (await once(call));
    if (!answer || isWanted(answer)) continue;
    const next = `Give --${flag}-arguments that make the tool ${wanted}.`;
    throw new InputError({ message: `--${flag}-call ${call!.tool} ended in ${answer.outcome}`, next });
  }
  return working as [SyntheticCall, SyntheticCall?];
}

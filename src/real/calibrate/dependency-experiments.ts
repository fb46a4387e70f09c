// The experiments in which the dependency holds calls, or refuses them.

import { dependencyFails } from "../../../fakes/faults/dependency-fails.js";
import { dependencyHangs } from "../../../fakes/faults/dependency-hangs.js";
import type { Fault } from "../../../fakes/faults/fault.js";
import { TRIALS, type Trial } from "../../check/calibrate/experiment.js";
import type { SyntheticCall } from "../../mcp/probe/synthetic.js";
import { bare } from "../../mcp/protocol/response.js";
import { isModern } from "../../mcp/protocol/versions.js";
import type { Bench, Timed } from "./bench.js";
import type { Caller } from "./caller.js";
import type { Dependency } from "./dependency.js";
import type { CalibrationPlan } from "./plan.js";

/**
 * `not_held` calls ended while the dependency should have held them, and `timed_out` ones by the server's own timeout.
 * `no_timeout` ones outlasted the time limit.
 */
export type Unprovoked = Partial<Record<Trial, "other_answer" | "not_held" | "no_timeout" | "timed_out">>;

/** Time for a request, or a closed connection, to be noticed at the far end. */
const NOTICE = 300;
const ARRIVAL_POLL = 10;

/** The refusals come last, as they may open a circuit breaker. */
export async function breakDependency(
  dependency: Dependency,
  call: SyntheticCall,
  caller: Caller,
  bench: Bench,
  { options: { timeLimit, target }, discovery }: CalibrationPlan,
): Promise<Unprovoked> {
  const unprovoked: Unprovoked = {};
  const request = { method: "tools/call", tool: call.tool };
  const under = <T>(fault: Fault, work: () => Promise<T>): Promise<T> =>
    dependency.under(fault, timeLimit, bench.signal, work);
  /** Waits until this many more requests have reached the proxy, unless a call ends first. */
  const arrival = (count: number): ((hasEnded: () => boolean) => Promise<boolean>) => {
    const [goal, deadline] = [dependency.requests + count, performance.now() + Math.min(target.timeout, timeLimit)];
    return async (hasEnded) => {
      while (dependency.requests < goal && !hasEnded() && performance.now() < deadline) await bench.pause(ARRIVAL_POLL);
      return dependency.requests >= goal && !hasEnded();
    };
  };

  const canCancel = !isModern(discovery.protocol);
  if (canCancel) {
    const notices = await bench.send(TRIALS.notification, (turn) => caller.cancelNothing(turn));
    await bench.record("notification", { method: "notifications/cancelled", tool: "" }, notices, () => true);
  }

  // An open stream tells a gauge of HTTP requests from one of calls.
  const streams = await bench.send(TRIALS.stream, (turn) => caller.openStream(turn));
  await bench.look();
  caller.wire.hangUp();
  await bench.record("stream", { verb: "GET", method: "", tool: "" }, streams, ({ status }) => status === 200);

  const heldFor = new Map<Trial, number>();
  for (const trial of canCancel ? (["cancellation", "hang_up"] as const) : (["hang_up"] as const)) {
    const start = performance.now();
    const answers = await under(dependencyHangs, async () => {
      const arrived = arrival(TRIALS[trial]);
      const calls: ReturnType<Caller["start"]>[] = [];
      let hasEnded = false;
      const sent = await bench.send(TRIALS[trial], async (turn) => {
        calls.push(caller.start(turn, call, () => (hasEnded = true)));
        return bare("timeout");
      });
      if (await arrived(() => hasEnded)) await bench.pause(NOTICE / 3);
      else hasEnded = true;
      const wereHeld = !hasEnded;
      for (const { cancel, forget } of calls) (trial === "cancellation" ? cancel : forget)();
      if (trial === "cancellation") await bench.pause(NOTICE);
      caller.wire.hangUp();
      await bench.pause(NOTICE);
      return wereHeld ? sent : [];
    });
    heldFor.set(trial, performance.now() - start);
    // The calls that outlived their callers end now.
    await bench.pause(NOTICE);
    if (!(await bench.record(trial, request, answers, () => true))) unprovoked[trial] = "not_held";
  }

  const count = TRIALS.dependency_timeout;
  let wereHeld = false;
  const answers = await under(dependencyHangs, async () => {
    const arrived = arrival(count);
    let hasEnded = false;
    const ending = (turn: number) =>
      caller.call(turn, call, timeLimit + target.timeout).finally(() => (hasEnded = true));
    const looking = async (): Promise<void> => {
      wereHeld = await arrived(() => hasEnded);
      if (wereHeld) await bench.look(() => hasEnded);
    };
    return (await Promise.all([bench.send(count, ending, count), looking()]))[0];
  });
  const hasFailed = ({ outcome, status }: Timed): boolean => outcome !== "ok" && status > 0;
  const timedOut = (one: Timed): boolean =>
    wereHeld && hasFailed(one) && one.milliseconds >= NOTICE / 3 && one.milliseconds < timeLimit;
  if (!(await bench.record("dependency_timeout", request, answers, timedOut))) {
    const outlasted = answers.every(({ milliseconds }) => milliseconds >= timeLimit * 0.9);
    unprovoked.dependency_timeout = outlasted ? "no_timeout" : answers.some(hasFailed) ? "other_answer" : "not_held";
  }
  // An abandoned call that ran into the server's own timeout shows nothing of what a hang-up does.
  const quickest = Math.min(...answers.filter(hasFailed).map(({ milliseconds }) => milliseconds));
  for (const [trial, held] of heldFor) {
    if (held < quickest * 0.9) continue;
    bench.forget(trial);
    unprovoked[trial] = "timed_out";
  }

  const refusals = await under(dependencyFails, () =>
    bench.send(TRIALS.dependency_error, (turn) => caller.call(turn, call)),
  );
  if (!(await bench.record("dependency_error", request, refusals, hasFailed)))
    unprovoked.dependency_error = "other_answer";
  return unprovoked;
}

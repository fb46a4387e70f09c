// The part of a drill that takes time: faults on and off, under watch.
import { once } from "node:events";
import { LIST_CHANGED } from "../../../fakes/mcp/signals.js";
import { seededStreams } from "../../../fakes/random.js";
import { type Played, playFault } from "../../../fakes/timeline.js";
import { SECOND } from "../../base/duration.js";
import { roughly } from "../../base/words.js";
import type { Prober } from "../../mcp/probe/prober.js";
import { realClock } from "../../mcp/protocol/real/clock.js";
import type { Chaos } from "../proxy/chaos.js";
import type { ReceivedNotification } from "../stack/pager.js";
import type { AlertWatch } from "./alert-watch.js";
import type { DrillEvidence } from "./evidence.js";
import { activeIn, escapingSilence, metCondition, surprisePage, whyBlind, whyNotQuiet, whyUnhealthy } from "./guard.js";
import { isMatched } from "./match.js";
import { holdsBack } from "./own-silence.js";
import type { OwnTraffic } from "./own-traffic.js";
import type { Preflight } from "./preflight.js";
import { progressReporter } from "./progress.js";
import { repeat } from "./repeat.js";
import { isDecided, judgeDrill } from "./run-record.js";
import { urgentIn } from "./stack-rules.js";

export interface DrillContext {
  preflight: Preflight;
  chaos: Chaos;
  watch: AlertWatch;
  /** Milliseconds between its polls. */
  every: number;
  heard: ReceivedNotification[];
  traffic: OwnTraffic;
  /** One probe meets the faults. The other goes past the proxy, and tells their doing from the upstream's own. */
  probes: { through: Prober; direct: Prober };
  ownSilence: string | undefined;
  earlierLifted: number | undefined;
  /** Aborted with the reason, in words. */
  stop: AbortController;
  say(line: string): void;
}

/** So that even a short fault is probed, and an upstream that fails is noticed soon. */
const CHECKS_PER_FAULT = 4;
const CHECK_EVERY = { least: SECOND / 2, most: 15 * SECOND };
const FAILURES_IN_A_ROW = 2;

export async function exercise(context: DrillContext): Promise<DrillEvidence> {
  const { preflight, chaos, watch, every, heard, traffic, probes, ownSilence, earlierLifted, stop, say } = context;
  const { drillPlan, options, roles } = preflight;
  const { plan, faults } = drillPlan;
  const start = Date.now();
  const events: DrillEvidence["events"] = [];
  let played: Played[] = [];
  let lifted = plan.lifted ?? 0;
  chaos.tallies.clear();
  const abortIf = (why: string | undefined): void => void (why && stop.abort(why));
  let owesSignal = faults.some(({ name, custom }) => name === "deploy" && !custom?.signalsChange);
  const lift = (): void => {
    for (const fault of played) fault.stop();
    chaos.liftAll();
    if (!owesSignal || played.length === 0) return;
    // A client that listed an unannounced deployment's catalog would go on calling tools that don't exist.
    owesSignal = false;
    chaos.signals.emit(LIST_CHANGED);
  };
  const evidence = (): DrillEvidence => {
    const touched = faults.map((_, i) => played[i]?.touched() ?? 0);
    const total = (name: string): number => touched.reduce((sum, n, i) => sum + (faults[i]!.name === name ? n : 0), 0);
    // Through a gateway, the drill's own calls are counted like anyone's.
    const own = (name: string): number => (options.via ? 0 : (chaos.tallies.get(name)?.own ?? 0));
    return {
      ...{ start, end: Date.now(), events, touched, watch, ownSilence, lifted, earlierLifted },
      tallies: structuredClone(chaos.tallies),
      heard: [...heard],
      outcomes: [...traffic.outcomes],
      unwitnessed: faults.flatMap(({ name }) => (total(name) > 0 && total(name) <= own(name) ? name : [])),
      silences: preflight.silences,
      aborted: stop.signal.aborted ? stop.signal.reason : undefined,
    };
  };

  const finished = new AbortController();
  const note = (line: string): void => say(`${roughly(Date.now() - start)}: ${line}`);
  const comment = progressReporter(preflight, watch, heard, note);
  chaos.onToggle = () => note(chaos.isOn ? "a fault is on" : "no fault is on");
  chaos.onSignal = () => traffic.signal();
  const isSettled = (): boolean =>
    events.some(({ at }) => at > Math.max(...faults.map((fault) => fault.at)) + checkEvery) &&
    judgeDrill(preflight, evidence()).checks.every(
      ({ expectation: one, status }) =>
        one?.kind !== "told" || status === "pass" || Date.now() - start > plan.onset + one.within,
    );
  const oversee = (): void => {
    comment();
    const elapsed = Date.now() - start;
    if (owesSignal && elapsed >= lifted) lift();
    abortIf(whyBlind(preflight, watch, start, every));
    if (elapsed < lifted) {
      abortIf(surprisePage(preflight, watch, start) ?? escapingSilence(preflight, watch, start + plan.onset));
      if (!drillPlan.liftsEarly || !isSettled()) return;
      lifted = elapsed;
      lift();
    } else if (
      elapsed >= plan.duration - (plan.lifted ?? 0) + lifted ||
      (isCalm(context, start) && isDecided(judgeDrill(preflight, evidence())))
    )
      finished.abort();
  };
  // A call that the fault spares would be counted by the server, and hide that the agents' calls have stopped.
  const call = !(
    faults.some(({ scope }) => scope.callers === "agents") &&
    urgentIn(preflight.rules).some(({ inside }) => inside.length > 0)
  );
  const probe = async (): Promise<void> => {
    const { check } = await probes.through.check({ call });
    if (!finished.signal.aborted) events.push({ ...check, startedAt: check.startedAt - start, at: Date.now() - start });
  };
  let failures = 0;
  const checkUpstream = async (): Promise<void> => {
    const { check } = await probes.direct.check({ call: false });
    // A dependency's fault may rightly make the server unready.
    const why =
      plan.disturbances.some(({ layer }) => layer === "dependency") && played.length > 0 && check.live
        ? undefined
        : whyUnhealthy(check);
    failures = why ? failures + 1 : 0;
    if (failures >= FAILURES_IN_A_ROW && !finished.signal.aborted) abortIf(why);
  };
  const shortest = Math.min(plan.duration, ...faults.map(({ at, until }) => until - at));
  const checkEvery = Math.max(CHECK_EVERY.least, Math.min(CHECK_EVERY.most, shortest / CHECKS_PER_FAULT));

  stop.signal.addEventListener("abort", lift);
  const cancelOnset = realClock.after(plan.onset, () => {
    watch.readRulesNext();
    abortIf(whyNotQuiet(preflight, watch));
    if (stop.signal.aborted) return;
    const renamed = [...drillPlan.realNames].flatMap(([shown, real]) => (roles.readOnly.has(real) ? shown : []));
    chaos.radius = { ...options.radius, readOnly: new Set([...roles.readOnly.keys(), ...renamed]) };
    played = faults.map((fault) => playFault(fault, chaos, realClock, start, seededStreams(1)));
  });
  const steps: [number, () => unknown][] = [
    [every, oversee],
    [every, async () => abortIf(await metCondition(preflight))],
    [checkEvery, probe],
    [checkEvery, checkUpstream],
  ];
  const running = steps.map(([period, step]) => repeat(period, step, chaos.onError));

  if (!stop.signal.aborted) await Promise.race([once(stop.signal, "abort"), once(finished.signal, "abort")]);
  finished.abort();
  cancelOnset();
  lift();
  if (stop.signal.aborted) say(`Aborting, as ${stop.signal.reason}.`);
  comment();
  const soFar = evidence();
  await Promise.all([...running.map((end) => end()), watch.stop(), probes.through.abandon(), probes.direct.abandon()]);
  return { ...soFar, end: Date.now(), aborted: soFar.aborted ?? whyBlind(preflight, watch, start, every) };
}

/** No alert is left, and no receiver has yet to hear that: a webhook that has closed would fail Alertmanager's message. */
function isCalm({ preflight, watch, heard: all, ownSilence }: DrillContext, start: number): boolean {
  const heard = all.filter(({ at, labels }) => at > start && isMatched(preflight, labels));
  const awaitsResolved = heard.some(
    ({ receiver, status, at }) =>
      status === "firing" &&
      preflight.routing?.receivers
        .get(receiver)
        ?.integrations.some((one) => one.kind.startsWith("webhook") && one.sendResolved) &&
      !heard.some((later) => later.receiver === receiver && later.status === "resolved" && later.at >= at),
  );
  return activeIn(preflight, watch).length === 0 && !holdsBack(preflight, { watch, ownSilence }) && !awaitsResolved;
}

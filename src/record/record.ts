import { seededStreams } from "../../fakes/random.js";
import type { Release } from "../../fakes/release.js";
import type { Replica } from "../../fakes/replica.js";
import { buildSite } from "../../fakes/site.js";
import { applyChange, playFault } from "../../fakes/timeline.js";
import { loadSdk } from "../agent/load-sdk.js";
import type { CreateSdkClient } from "../agent/sdk.js";
import { SECOND } from "../input/duration.js";
import type { Recording } from "../monitor/observation.js";
import type { Change, Setup } from "../scenario/setup.js";
import { Agent } from "./agents.js";
import { VirtualTime } from "./clock.js";
import { Network } from "./network.js";
import { Recorder } from "./recorder.js";
import type { Stage } from "./stage.js";
import { Watch } from "./watch.js";

const ORIGIN_TIME = Date.UTC(2027, 0, 4, 10);
/** Time to connect, before the first probe and so before the scenario's start. */
const WAKE_UP = 30 * SECOND;

/** Plays a set-up in virtual time. It replaces this thread's timers meanwhile, so it belongs in a worker. */
export async function record(setup: Setup): Promise<Recording> {
  const { world, duration } = setup;
  const sdks = await Promise.all(world.agents.map(({ sdk }) => loadSdk(sdk)));
  const time = new VirtualTime(ORIGIN_TIME - world.probe.interval - WAKE_UP);
  try {
    const { recorder, touched } = play(setup, time, sdks);
    // What is in flight at the end has to finish too, or it would be missing from the last in-flight gauges.
    await time.runUntil(ORIGIN_TIME + duration + Math.max(...world.agents.map(({ timeout }) => timeout)));
    const { exchanges, events } = recorder.finish();
    return {
      server: world.server.name,
      environment: "production",
      duration,
      exchanges,
      events: events.filter(({ at }) => at <= duration),
      touched: touched.map((count) => count()),
    };
  } finally {
    time.restore();
  }
}

function play(
  { world, faults, changes }: Setup,
  time: VirtualTime,
  sdks: CreateSdkClient[],
): { recorder: Recorder; touched: (() => number)[] } {
  const { clock } = time;
  const streams = seededStreams(world.seed);
  const recorder = new Recorder(clock, ORIGIN_TIME);
  const site = buildSite(world.server, {
    clock,
    streams,
    token: world.token,
    tap: (layer, hop) => recorder.tap(layer, hop),
  });
  const { injector } = site;
  const announce = ({ name, up }: Replica): void =>
    recorder.event({ type: "target", exporter: "server", instance: name, up });
  site.replicas.forEach(announce);

  const stage: Stage = {
    world,
    time,
    origin: ORIGIN_TIME,
    streams,
    site,
    recorder,
    network: new Network(time, injector),
  };
  const releases = [
    world.server.release,
    ...changes.flatMap((change) => (change.kind === "deploy" ? [change.release] : [])),
  ];
  const agents = world.agents.map((habit, index) => new Agent(habit, stage, releases, sdks[index]!));
  const watch = new Watch(stage, agents);

  let deployed = world.server.release;
  let rate = world.rate;
  const approve = (release: Release): void => {
    for (const party of [watch, ...agents]) party.approve(release);
  };
  const apply = (change: Change): number => {
    if (change.kind === "monitor") return Number(watch.setUp(change.up));
    if (change.kind === "traffic") {
      const before = rate;
      rate = change.rate;
      for (const agent of agents) agent.setRate(rate);
      return Number(rate !== before);
    }
    if (change.kind === "deploy") deployed = change.release;
    if (change.kind === "approve" || (change.kind === "deploy" && change.approved)) approve(deployed);
    return change.kind === "approve" ? 1 : applyChange(change, site, announce);
  };

  const touchedByFaults = faults.map((fault) => playFault(fault, injector, clock, ORIGIN_TIME, streams).touched);
  const touchedByChanges = changes.map((change) => {
    let touched = 0;
    clock.after(ORIGIN_TIME + change.at - clock.now(), () => {
      touched = apply(change);
    });
    return () => touched;
  });
  return { recorder, touched: [...touchedByFaults, ...touchedByChanges] };
}

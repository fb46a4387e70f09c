// Wires a set-up's fakes, agents, load and probe to a clock, virtual or real.

import { FaultErrors } from "../../fakes/custom/errors.js";
import type { Wrap } from "../../fakes/exchange.js";
import { seededStreams } from "../../fakes/random.js";
import type { Release } from "../../fakes/release.js";
import type { Replica } from "../../fakes/replica.js";
import { buildSite } from "../../fakes/site.js";
import type { TimedFault } from "../../fakes/timeline.js";
import { applyChange, definitionOf, playFault } from "../../fakes/timeline.js";
import { SECOND } from "../base/duration.js";
import { type Recording, SIMULATED } from "../model/recording.js";
import { type ScenarioChange, type Setup, servedReleases, type World } from "../setup/scenario/setup.js";
import { loadSdk } from "./agent/load-sdk.js";
import type { Sdk } from "./agent/sdk.js";
import { MOST_CALLS_A_SECOND, SimulatedAgent } from "./agents.js";
import type { RecordContext } from "./context.js";
import { ExchangeCollector } from "./exchange-collector.js";
import { Network } from "./network.js";
import { Recorder, type RecordingListener } from "./recorder.js";
import { ReferenceMonitor } from "./reference-monitor.js";
import type { Time } from "./time.js";
import { ScenarioTracing } from "./tracing.js";

export interface Playing {
  context: RecordContext;
  agents: SimulatedAgent[];
  /** Call it once the set-up's time has passed. It throws what a user's fault threw. */
  finish(): Recording;
}

/** Time to connect, and then for a first probe, before the scenario's start. */
export function warmUpTime({ probe }: World): number {
  return 30 * SECOND + probe.interval;
}

export function loadSdks({ agents }: World): Promise<Sdk[]> {
  return Promise.all(agents.map(({ sdk }) => loadSdk(sdk)));
}

/** `origin` is the clock's time at the scenario's start, at least `wakeUpOf(world)` from now. */
export function play(setup: Setup, time: Time, origin: number, sdks: Sdk[], listener?: RecordingListener): Playing {
  const { world, duration, faults, changes } = setup;
  const { clock } = time;
  const streams = seededStreams(world.seed);
  const recorder = new Recorder(clock, origin, new ExchangeCollector(likelyRows(setup)), listener);
  const tracing = world.secrets && new ScenarioTracing(world.secrets, clock, origin, streams("traces"));
  const traced: Wrap = tracing?.tap ?? ((_, hop) => hop);
  const site = buildSite(world.server, {
    clock,
    streams,
    token: world.token,
    oauth: world.oauth,
    tap: (layer, hop) => recorder.tap(layer, traced(layer, hop)),
  });
  const { injector } = site;
  const announce = ({ name, up, isRemoved }: Replica): void =>
    recorder.event({
      type: "target",
      exporter: "server",
      instance: name,
      up,
      ...SIMULATED,
      ...(!up && isRemoved && { isRemoved }),
    });
  site.replicas.forEach(announce);

  const context: RecordContext = {
    world,
    time,
    origin,
    streams,
    site,
    recorder,
    tracing,
    network: new Network(time, { wrap: (layer, hop) => traced(layer, injector.wrap(layer, hop)) }),
  };
  const releases = servedReleases(world.server, changes);
  const agents = world.agents.map(
    (agentConfig, index) => new SimulatedAgent(agentConfig, context, releases, sdks[index]!),
  );
  const watch = new ReferenceMonitor(context, agents);

  let deployed = world.server.release;
  let rate = world.rate;
  let isScraped = true;
  const approve = (release: Release): void => {
    for (const party of [watch, ...agents]) party.approve(release);
  };
  const apply = (change: ScenarioChange): number => {
    if (change.kind === "monitor") return Number(watch.setUp(change.up));
    if (change.kind === "scrapes") {
      if (change.up === isScraped) return 0;
      isScraped = change.up;
      recorder.event({ type: "scrapes", up: isScraped });
      return 1;
    }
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

  const errors = new FaultErrors();
  const touchedByFaults = faults.map(
    (fault) => playFault(errors.watch(fault), injector, clock, origin, streams).touched,
  );
  for (const { at, up } of faults.flatMap((fault) => gatewayStates(fault, duration))) {
    clock.after(origin + at - clock.now(), () =>
      recorder.event({ type: "target", exporter: "gateway", instance: "gateway", up }),
    );
  }
  const touchedByChanges = changes.map((change) => {
    let touched = 0;
    clock.after(origin + change.at - clock.now(), () => {
      touched = apply(change);
    });
    return () => touched;
  });
  const finish = (): Recording => {
    errors.throwFirst();
    const { exchanges, events } = recorder.finish();
    return {
      server: world.server.name,
      environment: "production",
      duration,
      exchanges,
      events: events.filter(({ at }) => at <= duration),
      traced: tracing?.finish(),
      touched: [...touchedByFaults, ...touchedByChanges].map((count) => count()),
    };
  };
  return { context, agents, finish };
}

/** When a fault takes the gateway's process down, and when it comes back. */
function gatewayStates(fault: TimedFault, duration: number): { at: number; up: boolean }[] {
  const { scope, until, flap: { on, off } = { on: Infinity, off: 0 } } = fault;
  if (!definitionOf(fault).stopsGateway || Object.values(scope).some((part) => part !== undefined)) return [];
  const states = [];
  for (let at = fault.at; at < Math.min(until, duration); at += on + off)
    states.push({ at, up: false }, { at: Math.min(until, at + on), up: true });
  return states.filter(({ at }) => at <= duration);
}

/** A call is seen at up to six layers, and the probes add a little. */
function likelyRows({ world, duration }: Setup): number {
  return Math.ceil(((duration + warmUpTime(world)) / SECOND) * (6 * Math.min(world.rate, MOST_CALLS_A_SECOND) + 2));
}

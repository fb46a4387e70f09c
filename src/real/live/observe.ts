// One set-up, played once before a stack of its own.

import { setTimeout as sleep } from "node:timers/promises";
import type { LimitFunction } from "p-limit";
import { SECOND } from "../../base/duration.js";
import type { StackFailure } from "../../check/judge/caveat.js";
import type { Monitoring } from "../../check/run/monitoring.js";
import { familiesRead } from "../../model/metrics/measure.js";
import type { Recording } from "../../model/recording.js";
import type { Series } from "../../prometheus/promql/series.js";
import { rendered } from "../../prometheus/routing/message/observed.js";
import type { Timeline } from "../../prometheus/timeline.js";
import { warmUpTime } from "../../record/play.js";
import type { Config } from "../../setup/config/config.js";
import type { Setup } from "../../setup/scenario/setup.js";
import { AlertWatch } from "../drill/alert-watch.js";
import type { Engine } from "../stack/engine.js";
import { listenOnLoopback } from "../stack/loopback.js";
import { createPager, type ReceivedNotification } from "../stack/pager.js";
import { type Stack, startStack } from "../stack/stack.js";
import { Cleanup } from "./cleanup.js";
import { type LiveWorld, startWorld } from "./live-world.js";
import { Pages } from "./pages.js";
import { buildPast, samplesUntil } from "./past.js";
import { stackFailure } from "./stack-failure.js";
import { storedSeries } from "./stored-series.js";
import { heldBackwards, type Scrape, toScrape } from "./team-series.js";
import { liveTimeline } from "./timeline.js";

/** What all the plays of one `run` share. */
export interface LiveContext {
  engine: Engine;
  /** As the team wrote it. That of `monitoring` has its exporters' names too. */
  config: Config;
  monitoring: Monitoring;
  /** Starting a stack is the only part that needs much of a processor. */
  starts: LimitFunction;
  signal: AbortSignal;
}

export interface Observation {
  /** The scenario's time 0. */
  start: number;
  recording: Recording;
  timeline: Timeline;
  /** Of the team's exporters: the past that they were given, and what was scraped from the start on. */
  exported: { past: Series[]; scraped: Series[] };
  /** Why it can't be trusted, if the stack itself failed. */
  failure: StackFailure | undefined;
}

interface Started {
  world: LiveWorld;
  pages: Pages;
  heard: ReceivedNotification[];
  stack: Stack;
  exportedPast: Series[];
}

/** Rules are read at every tenth poll, and that must catch each evaluation. */
const POLLS_PER_EVALUATION = 10;
const LONGEST_POLL = 2 * SECOND;

/** `healthy` is the virtual recording from which the healthy past is made. */
export async function observe(setup: Setup, healthyRun: Recording, context: LiveContext): Promise<Observation> {
  for (let lead = warmUpTime(setup.world); ; ) {
    const outcome = await Cleanup.after(async (cleanup) => {
      const started = await context.starts(() => start(setup, healthyRun, lead, context, cleanup));
      return "needs" in started ? started : watch(setup, started, context, cleanup);
    });
    if (!("needs" in outcome)) return outcome;
    lead = outcome.needs;
  }
}

/** The past is written up to the scenario's start. If the stack isn't ready by then, it `needs` a longer lead. */
async function start(
  setup: Setup,
  healthyRun: Recording,
  lead: number,
  context: LiveContext,
  cleanup: Cleanup,
): Promise<Started | { needs: number }> {
  const { engine, config, monitoring, signal } = context;
  signal.throwIfAborted();
  const pages = new Pages(healthyRun, familiesRead(config, monitoring.past), config);
  const world = await startWorld(setup, lead, config.exporters, cleanup, pages);
  const { origin } = world;
  const healthy = await healthyScrapes(world, context);
  let exportedPast: Series[] = [];
  const { store, takeOver } = buildPast(healthyRun, config, monitoring, { origin, lead }, (reach) => {
    exportedPast = healthy.flatMap((scrapes) => heldBackwards(scrapes, origin, config.intervals.scrape, reach));
    return exportedPast;
  });
  if (Date.now() + takeOver >= origin) return { needs: 2 * lead + takeOver };
  pages.continueFrom(store, origin, world.clock);

  const heard: ReceivedNotification[] = [];
  const pager = await listenOnLoopback(createPager((one) => heard.push(one)));
  cleanup.add(pager.close);
  const metrics = await listenOnLoopback(pages.server());
  cleanup.add(metrics.close);
  const { ruleSet, only, routing } = monitoring;
  const targets = [...pages.targetsAt(metrics.url), ...world.exporters.map(({ target }) => target)];
  const past = samplesUntil(store, origin);
  const spec = { ...config, ruleSet, only, routing, targets, past, pagerUrl: pager.url };
  const stack = await startStack(engine, spec, signal);
  cleanup.add(stack.stop);
  if (Date.now() + takeOver >= origin) return { needs: 2 * lead };
  return { world, pages, heard, stack, exportedPast };
}

/** Two of each exporter, an interval apart if a rule reads one of its counters. */
function healthyScrapes(
  { exporters }: LiveWorld,
  { config, monitoring, signal }: LiveContext,
): Promise<[Scrape, Scrape][]> {
  return Promise.all(
    exporters.map(async (exporter): Promise<[Scrape, Scrape]> => {
      const scrape = async (): Promise<Scrape> =>
        toScrape(await exporter.scrape(signal), exporter.target.labels, config.major);
      const first = await scrape();
      const counts = [...first.values()].some(
        ({ labels, isCounter }) => isCounter && monitoring.past(labels.__name__!),
      );
      return [first, counts ? await sleep(config.intervals.scrape, undefined, { signal }).then(scrape) : first];
    }),
  );
}

async function watch(setup: Setup, started: Started, context: LiveContext, cleanup: Cleanup): Promise<Observation> {
  const { world, pages, heard, stack, exportedPast } = started;
  const { duration, faults, changes } = setup;
  const url = stack.prometheusUrl;
  const { config, monitoring, signal } = context;
  const { origin } = world;
  const shortest = Math.min(
    ...monitoring.ruleSet.groups.map(({ interval }) => interval ?? config.intervals.evaluation),
  );
  const every = Math.min(LONGEST_POLL, shortest / POLLS_PER_EVALUATION);
  const alerts = new AlertWatch({ prometheus: { url }, every });
  cleanup.add(() => alerts.stop());
  await alerts.start();
  await sleep(origin + duration - Date.now(), undefined, { signal });
  await alerts.stop();

  const recording = world.finish();
  const seen = liveTimeline(alerts, heard, monitoring.ruleSet.rules, config);
  const timeline = { ...seen, notifications: rendered(monitoring.routing, seen.alerts, seen.notifications) };
  // A fault may well break the team's exporter, and that is a finding. With no fault, it must answer.
  const theirs = faults.length + changes.length > 0 ? [] : world.exporters.map(({ target }) => target.labels);
  const targets = [...pages.labels, ...theirs];
  const failure = await stackFailure(stack, {
    origin,
    duration,
    gaps: alerts.gaps,
    shortest,
    targets,
    refusals: pages.refusals,
  });
  const scraped = failure
    ? []
    : await Promise.all(
        world.exporters.map(({ target }) => storedSeries(url, target.labels, origin, origin + duration)),
      );
  return { start: origin, recording, timeline, exported: { past: exportedPast, scraped: scraped.flat() }, failure };
}

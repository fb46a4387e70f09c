// A whole drill of one scenario or several, behind a proxy that is already passing traffic: look, ask, make sure, break, judge.

import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../base/duration.js";
import { memo } from "../../base/memo.js";
import { packageVersion } from "../../base/package-root.js";
import { InputError } from "../../base/problem.js";
import type { Judgement } from "../../check/judge/judge.js";
import { createProber, type ProbeResult, type Prober, type ProberOptions } from "../../mcp/probe/prober.js";
import { connectionTo } from "../../mcp/probe/target.js";
import { isLoopback, listenOn } from "../../mcp/protocol/real/listen.js";
import type { Protocol } from "../../mcp/protocol/versions.js";
import { expireSilence, silences } from "../../prometheus/api/alertmanager.js";
import { type LoadedRule, loadedRules } from "../../prometheus/api/prometheus.js";
import { labelKey } from "../../prometheus/promql/labels.js";
import type { Scenario } from "../../setup/scenario/library.js";
import { possibleProtocols } from "../../setup/scenario/needs.js";
import { OWN } from "../proxy/blast-radius.js";
import type { Chaos } from "../proxy/chaos.js";
import { createPager, type ReceivedNotification } from "../stack/pager.js";
import { AlertWatch, unreadable } from "./alert-watch.js";
import type { DrillEvidence } from "./evidence.js";
import { exercise } from "./exercise.js";
import { activeIn, metCondition, whyNotQuiet, whyUnhealthy } from "./guard.js";
import { whyUnmatchable } from "./match.js";
import { type DrillOptions, type GameDayOptions, isInFrontOfServer } from "./options.js";
import { awaitOtherIntegrations, readRequestCounts } from "./other-integrations.js";
import { endSilence, type OwnSilence, startSilence, whyNotSilence } from "./own-silence.js";
import { OwnTraffic } from "./own-traffic.js";
import { whyOnlyForFake } from "./plan.js";
import { type Preflight, runPreflight } from "./preflight.js";
import type { Connection, DrillProxy } from "./proxy.js";
import { RECOVERY, recoveryCheck } from "./recovery.js";
import { repeat } from "./repeat.js";
import { judgeDrill } from "./run-record.js";

/** A scenario for which nothing was injected. */
export interface NotStarted {
  scenario: Scenario;
  obstacles: string[];
  protocol: string;
}

export interface Drilled {
  judgement: Judgement;
  preflight: Preflight;
  evidence: DrillEvidence;
}

/** What a game day would do, and why it can't start yet, if it can't. */
export interface DrillProposal {
  entries: (Preflight | NotStarted)[];
  objection: string | undefined;
}

export interface DrillOutcome {
  results: (Drilled | NotStarted)[];
  notes: string[];
}

export interface Drill {
  options: GameDayOptions;
  chaos: Chaos;
  /** Absent in a dry run. */
  proxy: DrillProxy | undefined;
  /** Aborted with the reason, in words. */
  stop: AbortController;
  /** Shows the plan, and gives the answer to it. No tool is called before a yes. */
  confirm(proposal: DrillProposal): Promise<boolean>;
  say(line: string): void;
  /** Takes what must stay up for as long as the proxy does. */
  closeLater(close: () => void): void;
}

/** What outlasts one scenario of a game day. */
interface Day {
  heard: ReceivedNotification[];
  /** The keys of the alerts that were active before it. */
  standing: Set<string>;
  silence?: OwnSilence;
  /** No scenario follows the one being drilled. */
  isLast?: boolean;
  last?: Drilled;
}

const POLL = { least: SECOND / 4, most: 5 * SECOND, perEvaluation: 4 };

export function isPlayable(entry: Preflight | NotStarted): entry is Preflight {
  return "drillPlan" in entry && entry.drillPlan.obstacles.length === 0;
}

function notStarted(entry: Preflight | NotStarted, why = ""): NotStarted {
  if (!("drillPlan" in entry)) return entry;
  const { obstacles, plan } = entry.drillPlan;
  return {
    scenario: entry.options.scenario,
    obstacles: obstacles.length > 0 ? obstacles : [why],
    protocol: plan.protocol,
  };
}

export async function runDrill(drill: Drill): Promise<DrillOutcome> {
  const { options, proxy, stop, say } = drill;
  const loaded = await loadedRules(options.prometheus).catch(({ message }: Error) => {
    throw unreadable("Prometheus", message);
  });
  const day: Day = { heard: proxy ? await listenForNotifications(drill) : [], standing: new Set() };
  const entries = await planAll(drill, loaded);
  const none = (why: string): DrillOutcome => ({ results: entries.map((entry) => notStarted(entry, why)), notes: [] });
  if (!entries.some((entry) => "drillPlan" in entry)) return none("");
  const playable = entries.filter(isPlayable);
  const [first] = playable;
  const objection = first && (await watching(first, (watch) => whyNotYet(first, watch)));
  if (!(await drill.confirm({ entries, objection }))) return none("the plan was not confirmed");

  const results: DrillOutcome["results"] = [];
  let ending: string | undefined;
  for (const entry of entries) {
    if (!isPlayable(entry) || ending) {
      results.push(notStarted(entry, `the game day ended before this scenario, because ${ending}`));
      continue;
    }
    if (playable.length > 1)
      say(`\n${entry.drillPlan.plan.name}, ${playable.indexOf(entry) + 1} of ${playable.length}`);
    day.isLast = entry === playable.at(-1);
    const result = await watching(entry, (watch, every) => carryOut(drill, entry, day, watch, every)).catch((error) => {
      // What has been drilled is costly to repeat, so it is still reported.
      if (!day.last) throw error;
      if (!(error instanceof InputError)) drill.chaos.onError(error);
      return notStarted(entry, error instanceof InputError ? error.problems[0]!.message : stop.signal.reason);
    });
    drill.chaos.liftAll();
    results.push(result);
    if ("judgement" in result) day.last = result;
    ending = "judgement" in result ? result.evidence.aborted : result.obstacles[0];
  }
  return { results, notes: await closingNotes(day) };
}

async function closingNotes({ last, silence }: Day): Promise<string[]> {
  if (!last) return [];
  const { preflight, evidence } = last;
  const notes =
    activeIn(preflight, evidence.watch).length > 0 ? ["An alert was still pending or firing at the end."] : [];
  if (!silence) return notes;
  // If a later scenario didn't start, the alerts may have changed since they were last read.
  const isCurrent = evidence.ownSilence === silence.id && Date.now() - evidence.end < 2 * POLL.most;
  return [...notes, await endSilence(silence, preflight, isCurrent ? evidence : undefined)];
}

/** Each scenario is planned on the version that the server speaks by choice, unless its tags need another. */
async function planAll(drill: Drill, loaded: LoadedRule[]): Promise<DrillProposal["entries"]> {
  const { scenarios, ...shared } = drill.options;
  const { target } = shared;
  const look = memo(async (protocol: Protocol | undefined) => {
    const prober = directProber({ ...shared, target: { ...target, protocol } });
    let found: ProbeResult | undefined;
    const patience = protocol === target.protocol ? shared.settle : 0;
    const unhealthy = await settle(drill, patience, async () => {
      found = await prober.check({ call: false });
      return whyUnhealthy(found.check);
    });
    return unhealthy ?? found!.discovered!;
  });
  const entries: DrillProposal["entries"] = [];
  for (const scenario of scenarios) {
    const usual = drill.stop.signal.reason ?? whyOnlyForFake(scenario) ?? (await look(target.protocol));
    if (typeof usual === "string") {
      entries.push({ scenario, obstacles: [usual], protocol: "" });
      continue;
    }
    const possible = possibleProtocols(scenario);
    const other = target.protocol ?? (possible.includes(usual.protocol) ? undefined : possible.at(-1));
    const found = await look(other);
    const [discovery, protocol] = typeof found === "string" ? [usual, target.protocol] : [found, other];
    entries.push(await runPreflight({ ...shared, scenario, target: { ...target, protocol } }, discovery, loaded));
  }
  // Without a config, nothing is stated of this server. The simulation's code is loaded only if it is needed.
  if (shared.config.file !== undefined && entries.some(isPlayable))
    await (await import("./prediction.js")).predict(entries.filter(isPlayable), shared.config);
  return entries;
}

async function watching<T>(
  { rules, options: { prometheus, alertmanager } }: Preflight,
  work: (watch: AlertWatch, every: number) => Promise<T>,
): Promise<T> {
  const intervals = rules.filter(({ inScope }) => inScope).map(({ interval }) => interval / POLL.perEvaluation);
  const every = Math.max(POLL.least, Math.min(POLL.most, ...intervals));
  const watch = new AlertWatch({ prometheus, alertmanager, every });
  await watch.start();
  try {
    return await work(watch, every);
  } finally {
    await watch.stop();
  }
}

async function carryOut(
  drill: Drill,
  preflight: Preflight,
  day: Day,
  watch: AlertWatch,
  every: number,
): Promise<Drilled | NotStarted> {
  const { chaos, stop, say } = drill;
  const { options } = preflight;
  const { alertmanager } = options;
  const before = day.last?.evidence;
  const waitBetween = Math.max(options.settle, 2 * RECOVERY);
  const patience = before ? waitBetween : options.settle;
  const proxy = drill.proxy!;
  const connection = { ...proxy.through, protocol: options.target.protocol };
  const through = proberOf(connection, { manifests: () => [preflight.manifest], call: preflight.roles.call });
  const whyNotRecovered = before && recoveryCheck(preflight, watch, before, day.standing);
  const traffic = new OwnTraffic(connection, preflight);
  const { rate } = preflight.drillPlan;
  let stopTraffic: (() => Promise<void>) | undefined;
  try {
    // An alert on a ratio, or on the lack of calls, ends only under healthy traffic.
    const startTraffic = async (): Promise<void> => {
      if (rate === 0 || stopTraffic) return;
      await traffic.tryCalls();
      const others = proxy.requests();
      const tick = () => traffic.tick(isInFrontOfServer(options) ? proxy.requests() - others : 0);
      stopTraffic = repeat(SECOND / rate, tick, chaos.onError);
    };
    let healthyAt = 0;
    const obstacle = await settle(drill, patience, async () => {
      if (Date.now() - healthyAt > 3 * POLL.most) {
        const unhealthy = whyUnhealthy((await through.check()).check, "the upstream, seen through the proxy,");
        if (unhealthy) return unhealthy;
        healthyAt = Date.now();
      }
      const met = await metCondition(preflight);
      if (met && before) stop.abort(met);
      if (!met && patience > 0) await startTraffic();
      return whyNotRecovered?.() ?? whyNotYet(preflight, watch);
    });
    if (obstacle) return notStarted(preflight, obstacle);
    await startTraffic();
    if (!before) for (const { labels } of activeIn(preflight, watch)) day.standing.add(labelKey(labels));

    if (options.silence) {
      const earlier = day.silence;
      try {
        day.silence = await startSilence(preflight, day.isLast ? 0 : waitBetween);
      } catch (error) {
        return notStarted(preflight, `the silence could not be set: ${(error as Error).message}`);
      }
      say(`Set the silence ${day.silence.id}, which expires at ${day.silence.expiry}.`);
      // If this fails, it expires by itself.
      if (earlier) await expireSilence(alertmanager!, earlier.id).catch(() => {});
    }
    const countsBefore = await readRequestCounts(preflight);
    day.heard.length = 0;
    const evidence = await exercise({
      ...{ preflight, chaos, watch, every, traffic, stop, say },
      heard: day.heard,
      probes: { through, direct: directProber(options) },
      ownSilence: day.silence?.id,
      earlierLifted: before?.touched.some(Boolean) ? before.start + before.lifted : before?.earlierLifted,
    });
    if (alertmanager) evidence.silences = await silences(alertmanager).catch(() => evidence.silences);
    await awaitOtherIntegrations(preflight, evidence, countsBefore, day.heard);
    return { judgement: judgeDrill(preflight, evidence), preflight, evidence };
  } finally {
    await stopTraffic?.();
    await traffic.close();
  }
}

function directProber({ target, redactor, manifest }: Omit<DrillOptions, "scenario">): Prober {
  return proberOf(connectionTo(target, redactor), { manifests: () => (manifest ? [manifest] : []) });
}

async function whyNotYet(preflight: Preflight, watch: AlertWatch): Promise<string | undefined> {
  return (
    whyNotSilence(preflight, watch) ??
    whyNotQuiet(preflight, watch) ??
    (await whyUnmatchable(preflight)) ??
    metCondition(preflight)
  );
}

function proberOf(connection: Connection, more: Partial<ProberOptions>): Prober {
  const info = { name: OWN.probe, version: packageVersion() };
  return createProber({ ...connection, vantage: "drill", info, ...more });
}

/** Asks until there is no objection, or time is up. Gives the last one. */
async function settle(
  { stop, say }: Drill,
  patience: number,
  objection: () => Promise<string | undefined>,
): Promise<string | undefined> {
  const deadline = Date.now() + patience;
  for (let said: string | undefined; ; await sleep(SECOND)) {
    const why = await objection();
    if (stop.signal.aborted) return stop.signal.reason;
    if (why === undefined || Date.now() >= deadline) return why;
    if (why !== said) say(`Waiting, as ${why}`);
    said = why;
  }
}

async function listenForNotifications({
  options: { webhook },
  say,
  closeLater,
}: Drill): Promise<ReceivedNotification[]> {
  const heard: ReceivedNotification[] = [];
  if (!webhook) return heard;
  const pager = createPager((message) => heard.push(message), webhook.token);
  const origin = await listenOn(pager, webhook.listen);
  closeLater(() => pager.close().closeAllConnections());
  if (webhook.token === undefined && !isLoopback(origin)) {
    pager.close();
    throw new InputError({
      message: "beyond loopback, anyone could forge a notification to --webhook",
      next: "Add --webhook-token-env, and give Alertmanager the same token.",
    });
  }
  say(`The webhook is at ${origin}.`);
  return heard;
}

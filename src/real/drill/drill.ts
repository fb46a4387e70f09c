// A whole drill, behind a proxy that is already passing traffic: look, ask, make sure, break, judge.

import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../base/duration.js";
import { packageVersion } from "../../base/package-root.js";
import { InputError } from "../../base/problem.js";
import type { Judgement } from "../../check/judge/judge.js";
import { createProber, type Prober, type ProberOptions } from "../../mcp/probe/prober.js";
import { connectionTo } from "../../mcp/probe/target.js";
import { isLoopback, listenOn } from "../../mcp/protocol/real/listen.js";
import { silences } from "../../prometheus/api/alertmanager.js";
import { loadedRules } from "../../prometheus/api/prometheus.js";
import type { Scenario } from "../../setup/scenario/library.js";
import { shippedFakeNames } from "../../setup/scenario/server.js";
import { OWN } from "../proxy/blast-radius.js";
import type { Chaos } from "../proxy/chaos.js";
import { createPager, type ReceivedNotification } from "../stack/pager.js";
import { AlertWatch, unreadable } from "./alert-watch.js";
import type { DrillEvidence } from "./evidence.js";
import { exercise } from "./exercise.js";
import { activeIn, metCondition, whyNotQuiet, whyUnhealthy } from "./guard.js";
import { whyUnmatchable } from "./match.js";
import type { DrillOptions } from "./options.js";
import { endSilence, type OwnSilence, startSilence, whyNotSilence } from "./own-silence.js";
import { OwnTraffic } from "./own-traffic.js";
import { type Preflight, runPreflight } from "./preflight.js";
import type { Connection, DrillProxy } from "./proxy.js";
import { judgeDrill } from "./run-record.js";

/** What a drill would do, and why it can't start yet, if it can't. */
export interface DrillProposal {
  preflight: Preflight;
  objection: string | undefined;
}

export type DrillOutcome =
  | { judgement: Judgement; preflight: Preflight; evidence: DrillEvidence; notes: string[] }
  | { scenario: Scenario; obstacles: string[]; protocol: string };

function notStarted(scenario: Scenario, obstacles: string[], protocol = ""): DrillOutcome {
  return { scenario, obstacles, protocol };
}

export interface Drill {
  options: DrillOptions;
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

const POLL = { least: SECOND / 4, most: 5 * SECOND, perEvaluation: 4 };

export async function runDrill(drill: Drill): Promise<DrillOutcome> {
  const { options, proxy } = drill;
  const { scenario, prometheus, alertmanager, manifest } = options;
  const { server } = scenario.value;
  if (typeof server === "string" && shippedFakeNames().includes(server)) {
    const why = `the scenario is written for the tools and traffic of the ${server} fake, so only \`run\` can play it`;
    return notStarted(scenario, [why]);
  }
  const loaded = await loadedRules(prometheus).catch(({ message }: Error) => {
    throw unreadable("Prometheus", message);
  });
  const heard = proxy ? await listenForNotifications(drill) : [];
  const direct = proberOf(connectionTo(options.target, options.redactor), {
    manifests: () => (manifest ? [manifest] : []),
  });
  let found = await direct.check({ call: false });
  const unhealthy = await settle(drill, async (isRepeat) => {
    if (isRepeat) found = await direct.check({ call: false });
    return whyUnhealthy(found.check);
  });
  if (unhealthy) return notStarted(scenario, [unhealthy]);

  const preflight = await runPreflight(options, found.discovered!, loaded);
  const { obstacles, plan } = preflight.drillPlan;
  const intervals = preflight.rules
    .filter(({ inScope }) => inScope)
    .map(({ interval }) => interval / POLL.perEvaluation);
  const every = Math.max(POLL.least, Math.min(POLL.most, ...intervals));
  const watch = new AlertWatch({ prometheus, alertmanager, every });
  await watch.start();
  try {
    const isConfirmed = await drill.confirm({ preflight, objection: await whyNotYet(preflight, watch) });
    if (obstacles.length > 0) return notStarted(scenario, obstacles, plan.protocol);
    if (!isConfirmed) return notStarted(scenario, ["the plan was not confirmed"], plan.protocol);
    return await carryOut(drill, preflight, { watch, every, heard, direct });
  } finally {
    drill.chaos.liftAll();
    await watch.stop();
  }
}

interface Lookouts {
  watch: AlertWatch;
  every: number;
  heard: ReceivedNotification[];
  direct: Prober;
}

async function carryOut(drill: Drill, preflight: Preflight, { direct, ...lookouts }: Lookouts): Promise<DrillOutcome> {
  const { options, chaos, stop, say } = drill;
  const { alertmanager, scenario } = options;
  const { plan } = preflight.drillPlan;
  const { watch } = lookouts;
  const proxy = drill.proxy!;
  const through = proberOf(proxy.through, { manifests: () => [preflight.manifest], call: preflight.roles.call });
  const obstacle = await settle(drill, async () => {
    const unhealthy = whyUnhealthy((await through.check()).check, "the upstream, seen through the proxy,");
    return unhealthy ?? whyNotYet(preflight, watch);
  });
  if (obstacle) return notStarted(scenario, [obstacle], plan.protocol);

  const traffic = new OwnTraffic(proxy.through, preflight);
  try {
    if (preflight.drillPlan.rate > 0) await traffic.tryCalls();
    let silence: OwnSilence | undefined;
    if (options.silence) {
      try {
        silence = await startSilence(preflight);
      } catch (error) {
        return notStarted(scenario, [`the silence could not be set: ${(error as Error).message}`], plan.protocol);
      }
      say(`Set the silence ${silence.id}, which expires at ${silence.expiry}.`);
    }
    const ownSilence = silence?.id;
    const probes = { through, direct };
    const evidence = await exercise({ ...lookouts, preflight, chaos, proxy, traffic, probes, ownSilence, stop, say });
    if (alertmanager) evidence.silences = await silences(alertmanager).catch(() => evidence.silences);

    const notes = activeIn(preflight, watch).length > 0 ? ["An alert was still pending or firing at the end."] : [];
    if (silence) notes.push(await endSilence(silence, preflight, evidence));
    return { judgement: judgeDrill(preflight, evidence), preflight, evidence, notes };
  } finally {
    await traffic.close();
  }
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
  { options, stop, say }: Drill,
  objection: (isRepeat: boolean) => Promise<string | undefined>,
): Promise<string | undefined> {
  const deadline = Date.now() + options.settle;
  for (let said: string | undefined; ; await sleep(SECOND)) {
    const why = await objection(said !== undefined);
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

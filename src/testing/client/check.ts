// A team's client through a scenario, against what a sound client makes of the same one.

import { withFaultErrors } from "../../../fakes/custom/errors.js";
import { MINUTE, parseDuration, SECOND } from "../../base/duration.js";
import { InputError } from "../../base/problem.js";
import { listed } from "../../base/words.js";
import type { Status } from "../../check/judge/check-result.js";
import { canonical, project } from "../../mcp/catalog/digest.js";
import { VERDICTS, type Verdict } from "../../mcp/catalog/verdict.js";
import { audit, type Evidence } from "../../mcp/convergence/audit.js";
import { PROTOCOLS } from "../../mcp/protocol/versions.js";
import { parseConfig } from "../../setup/config/load.js";
import type { Scenario } from "../../setup/scenario/library.js";
import { planRuns, type Run } from "../../setup/scenario/runs.js";
import { recordShared } from "../recorder.js";
import { type ScenarioSelector, selectScenarios } from "../scenario.js";
import type { ClientAdapter } from "./adapter.js";
import { type ClientSnapshot, observeClient } from "./observe.js";

export const CONVERGENCE_SCENARIOS = [
  "two-page-baseline",
  "removal-then-refresh",
  "notification-without-refresh",
  "unfinished-pagination",
  "same-name-changed-schema",
  "no-list-changed",
];

/** After the last change, a client has this long to catch up, beyond any `maxAge`. */
const GRACE = 2 * MINUTE;
/** A period of `maxAge` comes to a little more, by the time that a listing takes. */
const AGE_SLACK = 5 * SECOND;
const SHORTEST_WATCH = 20 * MINUTE;
const LOOKS = 20;

export interface ClientResult {
  client: string;
  name: string;
  /** It passes unless a sound client would have done better. It is unknown if it never listed the tools on our wire. */
  status: Status;
  /** The one that the client chose. */
  protocol?: string;
  /** The worst that it had once its time to catch up was over. */
  verdict: Verdict;
  reason: string;
  next: string;
  /** How what it offered then differed from the server's tools. */
  differences: string[];
  /** That of a client which reads every page, follows every signal, reconnects, and has the same `maxAge`. */
  soundVerdict?: Verdict;
  evidence: Evidence;
}

export interface ClientOptions {
  /** Default: the six convergence scenarios. Only a scenario's server, faults and changes count. */
  scenarios?: ScenarioSelector[];
  /** The path of a catalog, a manifest or a fake's definition, in place of the default fake. */
  server?: string;
}

/** One result for each scenario. It rejects with whatever the adapter throws. */
export async function checkClient(adapter: ClientAdapter, options: ClientOptions = {}): Promise<ClientResult[]> {
  const results: ClientResult[] = [];
  for (const scenario of selectScenarios(options.scenarios ?? CONVERGENCE_SCENARIOS))
    results.push(await checkClientIn(scenario, adapter, options));
  return results;
}

export async function checkClientIn(
  scenario: Scenario,
  adapter: ClientAdapter,
  { server }: ClientOptions,
): Promise<ClientResult> {
  const open = { ...scenario, value: { ...scenario.value, transport: "http" as const, credentials: undefined } };
  const [run] = planRuns([open], { ...parseConfig(undefined, { rules: ["-"] }), server }, 1) as [Run];
  const maxAge = maxAgeOf(adapter);
  const from = Math.max(0, ...run.plan.disturbances.map(({ at, until }) => until ?? at)) + GRACE + (maxAge ?? 0);
  // Long enough to find out a policy that is only declared.
  const end = from + Math.max(SHORTEST_WATCH, 2 * (maxAge ?? 0));
  const spread = (start: number, stop: number): number[] =>
    Array.from({ length: LOOKS }, (_, look) => Math.round(start + ((stop - start) * look) / LOOKS));
  const watch = {
    moments: [...spread(0, from), ...spread(from, end)],
    from,
    maxAgeMs: maxAge === undefined ? null : maxAge + AGE_SLACK,
  };
  const snapshots = await withFaultErrors(run.setup, (setup) => observeClient(adapter, setup, watch));
  const worst = worstOf(snapshots.map((snapshot) => ({ ...snapshot, ...audit(snapshot.evidence) })));
  const { verdict, reason, next, evidence } = worst;
  const seen = { client: adapter.name, name: scenario.name, verdict, reason, next, evidence };
  const protocol = PROTOCOLS.find((one) => one === evidence.protocolVersion);
  if (!protocol || !evidence.discoveryStartedAt) return { ...seen, status: "unknown", differences: [] };

  const { world } = run.setup;
  const sound = { ...world.agents[0]!, ...SOUND_AGENT, refresh: maxAge ?? ("on-signal" as const) };
  const { events } = await recordShared({
    ...run.setup,
    duration: end,
    world: { ...world, protocol, agents: [sound], rate: 0 },
  });
  const audits = events.filter((event) => event.type === "audit").filter(({ at }) => at >= from && at <= end);
  const soundVerdict = worstOf(audits).verdict;
  // Where the server leaves every client stale, it is still the client's own fault to lose what it did discover.
  const isFaithful = snapshots.every(({ evidence }) => evidence.clientDigest === evidence.discoveredDigest);
  const isAsGood = VERDICTS.indexOf(verdict) <= VERDICTS.indexOf(soundVerdict);
  const status = isAsGood && isFaithful ? "pass" : "fail";
  return { ...seen, status, protocol, soundVerdict, differences: differencesIn(worst) };
}

const SOUND_AGENT = { sdk: "v2", pages: "all", listen: true, reconnect: true } as const;

function maxAgeOf({ name, maxAge }: ClientAdapter): number | undefined {
  if (maxAge === undefined) return undefined;
  const ms = parseDuration(String(maxAge));
  if (ms) return ms;
  throw new InputError({
    message: `${name}: maxAge cannot be "${maxAge}"`,
    next: "Give a duration with its unit, such as 5m. For a client that lists on every use, give 1m.",
  });
}

function worstOf<T extends { verdict: Verdict }>(all: T[]): T {
  return all.reduce((worst, one) => (VERDICTS.indexOf(one.verdict) > VERDICTS.indexOf(worst.verdict) ? one : worst));
}

function differencesIn({ offered, served, evidence }: ClientSnapshot): string[] {
  const [ours, theirs] = [offered, served].map(
    (tools) => new Map(tools.map((tool) => [tool.name, canonical(project(tool, evidence.protocolVersion))])),
  ) as [Map<string, string>, Map<string, string>];
  const kinds = {
    "it doesn't offer": [...theirs.keys()].filter((name) => !ours.has(name)),
    "the server doesn't have": [...ours.keys()].filter((name) => !theirs.has(name)),
    "it has another definition of": [...ours.keys()].filter(
      (name) => theirs.has(name) && theirs.get(name) !== ours.get(name),
    ),
    "it offers more than once": offered.map(({ name }) => name).filter((name, i, all) => all.indexOf(name) < i),
  };
  return Object.entries(kinds).flatMap(([words, names]) => (names.length > 0 ? `${words} ${listed(names)}` : []));
}

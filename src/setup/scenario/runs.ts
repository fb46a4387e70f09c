import type { ServerDefinition } from "../../../fakes/definition.js";
import type { ExchangeScope } from "../../../fakes/scope.js";
import { definitionOf as faultOf } from "../../../fakes/timeline.js";
import { SECOND } from "../../base/duration.js";
import { InputError } from "../../base/problem.js";
import { LEGACY, type Protocol } from "../../mcp/protocol/versions.js";
import { STEADY_WINDOW } from "../../model/recording.js";
import type { Config } from "../config/config.js";
import { labelsOnlyOf } from "../config/servers.js";
import { refuseUnplayable, resolveAccess } from "./access.js";
import type { AgentConfig } from "./agent-config.js";
import { resolveChanges } from "./changes.js";
import { resolveExpectations, tightened } from "./expectations.js";
import { resolveFaults } from "./faults.js";
import { isControl, loadScenarios, type Scenario } from "./library.js";
import { chooseProtocols, spokenProtocols } from "./needs.js";
import type { Disturbance, Plan } from "./plan.js";
import { CHANGE_KINDS } from "./schema.js";
import { buildFakeServer, checkDefinition, DEFAULT_FAKE, loadDefinition } from "./server.js";
import { type Setup, servedReleases } from "./setup.js";
import { defaultHold, resolveTiming } from "./timing.js";
import { rateFor } from "./traffic.js";

const PROBE_TIMEOUT = 10 * SECOND;
/** A healthy probe is over by then, so the fault starts just after one has found nothing. */
const PROBE_LEAD = SECOND;

/** One scenario on one protocol version: what to record, and what to expect of it. */
export interface Run {
  plan: Plan;
  setup: Setup;
  neighbour?: Setup;
  /** A healthy run of each other server of the config. */
  others?: Setup[];
}

export function planRuns(scenarios: Scenario[], config: Config, seed: number): Run[] {
  let defaultFake: ServerDefinition | undefined;
  const fallback = (): ServerDefinition => {
    defaultFake ??= loadDefinition(config.server ?? DEFAULT_FAKE, config.server ? config.placeOf(["server"]) : {});
    return defaultFake;
  };
  const spoken = spokenProtocols(config);
  const alone = (scenario: Scenario): Run[] => {
    const definition = withReplicas(definitionOf(scenario, fallback), scenario, config);
    // A scenario whose own server says what it speaks is not about the team's.
    if (definition.protocols && definition.protocols !== fallback().protocols) {
      const protocols = scenario.value.protocols ?? chooseProtocols(scenario, definition.protocols);
      return scenarioRuns(scenario, definition, protocols, config, seed);
    }
    const protocols = chooseProtocols(scenario, spoken);
    const served = definition.protocols && [
      ...new Set([...definition.protocols, ...protocols, ...(scenario.value.monitor?.protocols ?? [])]),
    ];
    return scenarioRuns(scenario, { ...definition, protocols: served }, protocols, config, seed);
  };
  const runs = scenarios.flatMap(alone).map((run) => withNeighbour(run, config, alone));
  return config.others.length === 0 ? runs : amongOthers(runs, config, seed);
}

function amongOthers(runs: Run[], config: Config, seed: number): Run[] {
  const others = config.others.map((other): Setup => {
    const { world } = planRuns(loadScenarios(["healthy"]), other, seed)[0]!.setup;
    // Two servers on one fake would share a `server` label, as real ones don't.
    const server = other.server === config.server ? { ...world.server, name: other.serverName } : world.server;
    return { world: { ...world, server }, duration: STEADY_WINDOW, faults: [], changes: [] };
  });
  return runs.map((run) => ({ ...run, others }));
}

/** The neighbour plays its scenario on the first of its protocols, for as long as ours lasts. */
function withNeighbour(run: Run, config: Config, alone: (scenario: Scenario) => Run[]): Run {
  const { plan } = run;
  const { beside } = config.expect[plan.name] ?? {};
  if (beside === undefined) return run;
  const place = config.placeOf(["expect", plan.name, "beside"]);
  try {
    const [{ setup }] = alone(loadScenarios([beside])[0]!) as [Run];
    return {
      ...run,
      plan: { ...plan, neighbour: { scenario: beside, labels: config.serverLabels, place } },
      neighbour: { ...setup, duration: plan.duration },
    };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.problems.map((problem) => (problem.line ? problem : { ...problem, ...place })));
  }
}

/** A scenario that has its own server, or says how many replicas, keeps that. */
function withReplicas(definition: ServerDefinition, { value }: Scenario, { replicas }: Config): ServerDefinition {
  const { server, transport } = value;
  const isOwn = typeof server === "string" || server?.replicas !== undefined || transport === "stdio";
  return replicas === undefined || isOwn ? definition : { ...definition, replicas };
}

function definitionOf({ value: { server }, placeOf }: Scenario, fallback: () => ServerDefinition): ServerDefinition {
  if (server === undefined) return fallback();
  if (typeof server === "string") return loadDefinition(server, placeOf(["server"]));
  return checkDefinition({ value: server, placeOf: (path) => placeOf(["server", ...path]) }, fallback);
}

export function scenarioRuns(
  scenario: Scenario,
  definition: ServerDefinition,
  protocols: Protocol[],
  config: Config,
  seed: number,
): Run[] {
  const { name, file, value, placeOf } = scenario;
  const server = buildFakeServer(definition, config.traffic.latency, config.behaviour);
  const access = resolveAccess(scenario, server);
  const expect = resolveExpectations(scenario, config, server);
  const secrets = secretsOf(scenario);
  const changes = resolveChanges(scenario, server, config);
  const releases = servedReleases(server, changes);
  const faults = resolveFaults(
    scenario,
    { server, agents: resolveAgents(scenario, LEGACY) },
    releases,
    defaultHold(expect, config),
  );
  refuseUnplayable(scenario, faults, access);
  const disturbances: Disturbance[] = [
    ...faults.map(
      ({ name, at, until, scope }, index): Disturbance => ({
        kind: "fault",
        name,
        layer: faultOf(faults[index]!).layer,
        at,
        until,
        ...(isNarrow(scope) && { isNarrow: true }),
        place: placeOf(["faults", index]),
      }),
    ),
    ...value.changes.map(
      (entry, index): Disturbance => ({
        kind: "change",
        name: CHANGE_KINDS.find((kind) => entry[kind] !== undefined)!,
        at: entry.at,
        place: placeOf(["changes", index]),
      }),
    ),
  ];
  const timing = resolveTiming(scenario, disturbances, expect, config);
  const interval = config.intervals.probe;
  const probe = { interval, timeout: PROBE_TIMEOUT, phase: (timing.onset + interval - PROBE_LEAD) % interval };
  const control = isControl(scenario);
  const { serverName } = config;
  const othersLabels = config.others.flatMap(({ ownLabels }) => ownLabels);

  return [...new Set(protocols)].map((protocol) => ({
    plan: {
      name,
      about: value.about,
      file,
      control,
      protocol,
      disturbances,
      expect: tightened(expect, scenario, config),
      secrets,
      ...(serverName !== undefined && {
        server: { name: serverName, ownLabels: labelsOnlyOf(config, config.others), othersLabels },
      }),
      ...timing,
    },
    setup: {
      world: {
        seed,
        protocol,
        server,
        probe,
        monitor: value.monitor,
        ...access,
        token: value.secrets?.token ?? access.token,
        secrets: value.secrets,
        agents: resolveAgents(scenario, protocol),
        rate: rateFor(value.traffic, config),
      },
      duration: timing.duration,
      faults,
      changes,
    },
  }));
}

/** With `times`, few exchanges are what the scenario asks for. */
function isNarrow({ tool, replica, dependency, share, times }: ExchangeScope): boolean {
  return times === undefined && (tool ?? replica ?? dependency ?? share) !== undefined;
}

function secretsOf({ value: { secrets, credentials, transport }, placeOf }: Scenario): Plan["secrets"] {
  if (secrets?.token && (credentials || transport === "stdio")) {
    const message = "secrets.token is the token that the fake demands, so it does not go with credentials or stdio";
    throw new InputError({ ...placeOf(["secrets", "token"]), message, next: "Remove one of them." });
  }
  // An excerpt of the file must not put the secrets in a report, so the place has no line.
  return secrets && { values: secrets, place: { file: placeOf([]).file } };
}

/** Unless told otherwise, agents take the two SDKs in turn. */
function resolveAgents({ value: { agents }, placeOf }: Scenario, protocol: Protocol): AgentConfig[] {
  const total = agents.reduce((sum, { traffic }) => sum + traffic, 0);
  const names = agents.map(({ name }, index) => name ?? `agent-${index + 1}`);
  return agents.map(({ traffic, sdk, ...agentConfig }, index) => {
    const name = names[index]!;
    if (names.indexOf(name) < index) {
      throw new InputError({
        ...placeOf(["agents", index]),
        message: `two agents are named "${name}"`,
        next: "Rename one.",
      });
    }
    const chosen = sdk ?? (index % 2 === 0 ? "v1" : "v2");
    return { ...agentConfig, name, sdk: protocol === LEGACY ? chosen : "v2", share: total === 0 ? 0 : traffic / total };
  });
}

// A scenario as a proxy can play it: against a real catalog, on the real clock, and within the drill's limits.
import { definitionOf, type TimedFault } from "../../../fakes/timeline.js";
import { MINUTE } from "../../base/duration.js";
import type { SyntheticCall } from "../../mcp/probe/synthetic.js";
import type { Protocol } from "../../mcp/protocol/versions.js";
import type { Scenario } from "../../setup/scenario/library.js";
import { mustExist } from "../../setup/scenario/names.js";
import { possibleProtocols } from "../../setup/scenario/needs.js";
import type { Disturbance, Plan } from "../../setup/scenario/plan.js";
import { scenarioRuns } from "../../setup/scenario/runs.js";
import { shippedFakeNames } from "../../setup/scenario/server.js";
import { defaultHold } from "../../setup/scenario/timing.js";
import { deploymentFaults, isReturnToReal, obstacleToChange, realNames } from "./deployments.js";
import { type DrillOptions, isInFrontOfServer } from "./options.js";
import { exampleCall, type ToolRoles } from "./tool-roles.js";

export interface DrillPlan {
  /** Its disturbances are all faults, in the order of `faults`. */
  plan: Plan;
  faults: TimedFault[];
  /** The time limit ends a fault before the scenario would. */
  isCutShort: boolean;
  /** The faults lift once everyone has been told, or the deadline has passed. */
  liftsEarly: boolean;
  /** Why the proxy cannot play it, if it can't. */
  obstacles: string[];
  /** The drill's own traffic: the probe's call, then the read-only tools that the faults aim at. */
  calls: SyntheticCall[];
  rate: number;
  /** That traffic lists the tools again on a signal, as the scenario's agents do. */
  heedsSignals: boolean;
  /** By each name that a deployment shows a tool under, its real one. */
  realNames: Map<string, string>;
}

/** What decides a plan. None of it needs a request or a secret. */
export type PlanOptions = Pick<
  DrillOptions,
  "scenario" | "config" | "timeLimit" | "dependency" | "dependencyListen" | "radius" | "lead" | "rate" | "liftEarly"
> & { target: Pick<DrillOptions["target"], "command"> };

/** A config's traffic may be production's, which staging need not bear. */
const USUAL_RATE = 2;
/** After a deployment is undone, for its alerts to end. */
const TAIL = 5 * MINUTE;

/** Such a scenario can't even be planned against another catalog. */
export function whyOnlyForFake({ value: { server } }: Scenario): string | undefined {
  if (typeof server !== "string" || !shippedFakeNames().includes(server)) return undefined;
  return `the scenario is written for the tools and traffic of the ${server} fake, so only \`run\` can play it`;
}

export function planDrill(options: PlanOptions, roles: ToolRoles, protocol: string): DrillPlan {
  const { scenario, config, timeLimit } = options;
  const tools = roles.definition.tools!.map(({ name }) => name);
  for (const tool of options.radius.tools ?? []) mustExist("tool", tool, tools, {} as never);
  // What the scenario says of its fake, such as replicas, still decides which names it may use.
  const { tools: _, catalog: __, ...fake } = typeof scenario.value.server === "object" ? scenario.value.server : {};
  // The only dependency is the one that the proxy stands in front of.
  const entries = scenario.value.faults.map(
    ({ dependency: _, ...entry }) => entry as (typeof scenario.value.faults)[0],
  );
  const [run] = scenarioRuns(
    { ...scenario, value: { ...scenario.value, faults: entries } },
    { ...fake, ...roles.definition },
    [protocol as Protocol],
    config,
    1,
  );
  const { plan, setup } = run!;
  const written = [...setup.faults, ...deploymentFaults(setup, defaultHold(plan.expect, config))];
  const changeAt = (i: number) => setup.changes[i - setup.faults.length];
  const obstacles = plan.disturbances.flatMap((one, i) => {
    const change = changeAt(i);
    return (change && obstacleToChange(change, one.name, setup, config)) ?? obstacleTo(written[i]!, options) ?? [];
  });
  const isPlayed = (_: unknown, i: number): boolean =>
    !changeAt(i) || !isReturnToReal(changeAt(i)!, setup.world.server.release);
  const played = written.filter(isPlayed);

  const onset = played.length > 0 ? Math.min(...played.map(({ at }) => at)) : plan.onset;
  const shift = played.length > 0 ? (options.lead ?? onset) - onset : 0;
  const faults = played.map((fault) => ({
    ...fault,
    at: fault.at + shift,
    until: Math.min(fault.until, fault.at + timeLimit) + shift,
    // A request to a dependency doesn't tell which call it serves.
    scope:
      definitionOf(fault).layer === "dependency" ? { share: fault.scope.share, times: fault.scope.times } : fault.scope,
  }));
  const lifted = faults.length > 0 ? Math.max(...faults.map(({ until }) => until)) : undefined;
  const tail = Math.max(plan.duration - (plan.lifted ?? plan.duration), setup.changes.length > 0 ? TAIL : 0);
  const aimedAt = new Set([
    ...played.flatMap(({ scope, options }) => [scope.tool, options.tool]),
    ...setup.changes.flatMap((change) =>
      change.kind === "deploy"
        ? setup.world.server.release.tools
            .filter((tool) => !change.release.tools.includes(tool))
            .map((tool) => tool.purpose)
        : [],
    ),
  ]);
  const others = [...roles.readOnly.values()].filter(({ name }) => aimedAt.has(name) && name !== roles.call?.tool);
  return {
    plan: {
      ...plan,
      onset: plan.onset + shift,
      lifted,
      duration: lifted === undefined ? plan.duration : lifted + tail,
      disturbances: plan.disturbances.filter(isPlayed).map((one, i): Disturbance => {
        const { at, until } = faults[i]!;
        return { ...one, kind: "fault", layer: definitionOf(faults[i]!).layer, at, until };
      }),
    },
    faults,
    isCutShort: played.some(({ at, until }) => until - at > timeLimit),
    liftsEarly: options.liftEarly && faults.length > 0 && !config.page.once && isAnyLengthEnough(plan),
    obstacles: [...new Set([...obstacles, ...misfits(options, protocol)])],
    calls: [...(roles.call ? [roles.call] : []), ...others.map(exampleCall)],
    rate: options.rate ?? Math.min(setup.world.rate, USUAL_RATE),
    heedsSignals: setup.world.agents.every(({ refresh, listen }) => refresh === "on-signal" && listen),
    realNames: realNames(setup),
  };
}

/** A shorter fault would make it easier to stay quiet, or to resolve in time. A ticket also means that nobody is paged. */
function isAnyLengthEnough({ expect }: Plan): boolean {
  return (
    expect.some(({ kind }) => kind === "told") &&
    expect.every((one) =>
      one.kind === "told" ? one.urgency === "page" && one.resolvesWithin === undefined : one.kind !== "quiet",
    )
  );
}

function misfits({ scenario, target, config }: PlanOptions, protocol: string): string[] {
  const { secrets, faults, changes, server, credentials, transport, tags } = scenario.value;
  const protocols = possibleProtocols(scenario);
  const waitsForEver = typeof server === "object" && server.dependency_timeout === "none";
  const isAboutSetUp = faults.length + changes.length === 0 && (typeof server === "object" || credentials);
  return [
    ...(protocols.some((one) => one === protocol)
      ? []
      : [`the scenario is for ${protocols.join(" or ")}, not ${protocol}`]),
    ...(tags.includes("sessions") && config.features.sessions === false ? ["the server keeps no sessions"] : []),
    ...(waitsForEver && config.behaviour.dependency_timeout !== "none"
      ? ["the scenario is for a server with `dependency_timeout: none`"]
      : []),
    ...(transport === "stdio" && !target.command ? ["the scenario is for stdio, not HTTP"] : []),
    ...(isAboutSetUp ? ["the scenario tests how its fake is set up, which a proxy cannot do to a real server"] : []),
    ...(secrets ? ["a drill plants no secrets, and reads no spans or logs"] : []),
  ];
}

function obstacleTo(fault: TimedFault, options: PlanOptions): string | undefined {
  const { name, needs, needsHttp, layer } = definitionOf(fault);
  const { replica, callers } = fault.scope;
  if (needs && layer !== "edge")
    return `${name} acts inside a fake's ${needs === "stdio" ? "process" : "authorization server"}`;
  if (replica !== undefined) return `${name} is for ${replica}, and a proxy cannot tell replicas apart`;
  if (layer === "dependency") {
    if (!options.dependency) return `${name} is a fault of a dependency, so it needs --dependency URL`;
    return (
      options.radius.tools && `${name} is a fault of a dependency, whose requests name no tool for --tool to match`
    );
  }
  if (!isInFrontOfServer(options))
    return `${name} needs a proxy in front of the server, but only the dependency has one; for both, give --dependency-listen`;
  if (options.target.command && layer !== "handler")
    return `${name} acts at the ${layer} layer, which stdio doesn't have`;
  if (options.target.command && needsHttp)
    return `${name} is about a status, headers or a body, which stdio doesn't have`;
  if (callers === undefined || ["agents", "probe", "gateway"].includes(callers)) return undefined;
  return `${name} is for ${callers}, which exists only in a simulation; name real clients with --client`;
}

// A scenario as a proxy can play it: against a real catalog, on the real clock, and within the drill's limits.
import { FAULTS } from "../../../fakes/faults/all.js";
import type { TimedFault } from "../../../fakes/timeline.js";
import { InputError } from "../../base/problem.js";
import type { SyntheticCall } from "../../mcp/probe/synthetic.js";
import type { Protocol } from "../../mcp/protocol/versions.js";
import { mustExist } from "../../setup/scenario/names.js";
import { possibleProtocols } from "../../setup/scenario/needs.js";
import type { Disturbance, Plan } from "../../setup/scenario/plan.js";
import { scenarioRuns } from "../../setup/scenario/runs.js";
import type { DrillOptions } from "./options.js";
import { exampleCall, type ToolRoles } from "./tool-roles.js";

export interface DrillPlan {
  plan: Plan;
  faults: TimedFault[];
  /** The time limit ends a fault before the scenario would. */
  isCutShort: boolean;
  /** Why the proxy cannot play it, if it can't. */
  obstacles: string[];
  /** The drill's own traffic: the probe's call, then the read-only tools that the faults aim at. */
  calls: SyntheticCall[];
  rate: number;
}

/** A config's traffic may be production's, which staging need not bear. */
const USUAL_RATE = 2;

export function planDrill(options: DrillOptions, roles: ToolRoles, protocol: string): DrillPlan {
  const { scenario, config, timeLimit, dependency } = options;
  const tools = roles.definition.tools!.map(({ name }) => name);
  for (const tool of options.radius.tools ?? []) mustExist("tool", tool, tools, {} as never);
  // What the scenario says of its fake, such as replicas, still decides which names it may use.
  const { tools: _, catalog: __, ...fake } = typeof scenario.value.server === "object" ? scenario.value.server : {};
  // The only dependency is the one that the proxy stands before.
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
  if (options.lead !== undefined && plan.disturbances.length === 0)
    throw new InputError({ message: "--lead needs a scenario with a fault", next: "Leave it out." });

  const shift = (options.lead ?? plan.onset) - plan.onset;
  const faults = setup.faults.map(({ at, until, scope, ...fault }) => ({
    ...fault,
    at: at + shift,
    until: Math.min(until, at + timeLimit) + shift,
    // A request to a dependency doesn't tell which call it serves.
    scope: dependency ? { share: scope.share, times: scope.times } : scope,
  }));
  const lifted = faults.length > 0 ? Math.max(...faults.map(({ until }) => until)) : undefined;
  const aimedAt = new Set(faults.flatMap(({ scope, options }) => [scope.tool, options.tool]));
  const others = [...roles.readOnly.values()].filter(({ name }) => aimedAt.has(name) && name !== roles.call?.tool);
  return {
    plan: {
      ...plan,
      onset: plan.onset + shift,
      lifted,
      duration: lifted === undefined ? plan.duration : lifted + Math.max(0, plan.duration - plan.lifted!),
      disturbances: plan.disturbances.map((one, i) => ({ ...one, at: one.at + shift, until: faults[i]?.until })),
    },
    faults,
    isCutShort: setup.faults.some(({ at, until }) => until - at > timeLimit),
    obstacles: [
      ...plan.disturbances.flatMap((one, i) => obstacleTo(one, faults[i], setup.faults[i], options) ?? []),
      ...misfits(options, protocol),
    ],
    calls: [...(roles.call ? [roles.call] : []), ...others.map(exampleCall)],
    rate: options.rate ?? Math.min(setup.world.rate, USUAL_RATE),
  };
}

function misfits({ scenario, target }: DrillOptions, protocol: string): string[] {
  const { secrets, faults, changes, server, credentials, transport } = scenario.value;
  const protocols = possibleProtocols(scenario);
  const isAboutSetUp = faults.length + changes.length === 0 && (typeof server === "object" || credentials);
  return [
    ...(protocols.some((one) => one === protocol)
      ? []
      : [`the scenario is for ${protocols.join(" or ")}, not ${protocol}`]),
    ...(transport === "stdio" && !target.command ? ["the scenario is for stdio, not HTTP"] : []),
    ...(isAboutSetUp ? ["the scenario tests how its fake is set up, which a proxy cannot do to a real server"] : []),
    ...(secrets ? ["a drill plants no secrets, and reads no spans or logs"] : []),
  ];
}

function obstacleTo(
  { kind, name, layer }: Disturbance,
  played: TimedFault | undefined,
  written: TimedFault | undefined,
  { dependency, target }: DrillOptions,
): string | undefined {
  if (kind === "change") return `a proxy cannot make the change "${name}"`;
  const { needs } = FAULTS.get(name)!;
  if (needs && layer !== "edge")
    return `${name} acts inside a fake's ${needs === "stdio" ? "process" : "authorization server"}`;
  if (layer === "dependency" && !dependency) return `${name} acts before a dependency, so it needs --dependency URL`;
  if (layer !== "dependency" && dependency)
    return `${name} acts before the server, and the proxy is before a dependency`;
  if (!dependency && target.command && layer !== "handler")
    return `${name} acts at the ${layer} layer, which stdio doesn't have`;
  const { replica } = written!.scope;
  const { callers } = played!.scope;
  if (replica !== undefined) return `${name} is for ${replica}, and a proxy cannot tell replicas apart`;
  if (callers === undefined || ["agents", "probe", "gateway"].includes(callers)) return undefined;
  return `${name} is for ${callers}, which exists only in a simulation; name real clients with --client`;
}

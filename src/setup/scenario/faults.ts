import { FAULTS } from "../../../fakes/faults/all.js";
import type { Release } from "../../../fakes/release.js";
import { toolsByRole } from "../../../fakes/roles.js";
import type { ExchangeScope } from "../../../fakes/scope.js";
import { replicaNames } from "../../../fakes/site.js";
import type { TimedFault } from "../../../fakes/timeline.js";
import { validate } from "../../base/validate.js";
import type { Scenario } from "./library.js";
import { mustExist, withRole } from "./names.js";
import { faultEntry } from "./schema.js";
import type { World } from "./setup.js";

/** A scenario's faults, with their options checked and their roles filled. One with no `for` is held for `hold`. */
export function resolveFaults(
  scenario: Scenario,
  { server, agents }: Pick<World, "server" | "agents">,
  releases: Release[],
  hold: number,
): TimedFault[] {
  const roles = toolsByRole(server);
  const replicas = replicaNames(server);
  const vantages = scenario.value.transport === "stdio" ? ["local"] : ["gateway", ...replicas];
  const known = {
    tool: releases.flatMap(({ tools }) => tools.map(({ definition }) => definition.name)),
    callers: ["agents", "probe", ...vantages, ...agents.map(({ name }) => name)],
    replica: replicas,
    dependency: Object.keys(server.dependencies),
  };

  return scenario.value.faults.map(({ fault: name }, index) => {
    const custom = scenario.customFaults?.[index];
    const fault =
      custom ?? FAULTS.get(mustExist("fault", name, FAULTS.keys(), scenario.placeOf(["faults", index, "fault"])))!;
    const { value, placeOf } = validate(scenario, faultEntry.extend(fault.options.shape), ["faults", index]);
    const { fault: _, at, for: held = hold, flap, ...rest } = value as ReturnType<typeof faultEntry.parse>;
    const settings: Record<string, unknown> = rest;
    for (const [key, setting] of Object.entries(settings)) {
      if (typeof setting !== "string") continue;
      const filled = key === "tool" || key === "name" ? withRole(setting, roles, placeOf([key])) : setting;
      settings[key] =
        key in known
          ? mustExist(key.replace(/s$/, ""), filled, known[key as keyof typeof known], placeOf([key]))
          : filled;
    }
    const part = (isOption: boolean): Record<string, unknown> =>
      Object.fromEntries(Object.entries(settings).filter(([key]) => key in fault.options.shape === isOption));
    return {
      name,
      at,
      until: at + held,
      flap,
      options: part(true),
      scope: part(false) as ExchangeScope,
      ...(custom && { custom }),
    };
  });
}

import { engineFault } from "../../../fakes/custom/fault.js";
import { loadFault, MODULE_PATH, moduleUrl } from "../../../fakes/custom/module.js";
import { FAULTS } from "../../../fakes/faults/all.js";
import type { Fault } from "../../../fakes/faults/fault.js";
import { TOOL_IN_PATH } from "../../../fakes/faults/patch.js";
import type { Release } from "../../../fakes/release.js";
import { toolsByRole } from "../../../fakes/roles.js";
import type { ExchangeScope } from "../../../fakes/scope.js";
import { replicaNames } from "../../../fakes/site.js";
import type { TimedFault } from "../../../fakes/timeline.js";
import { InputError } from "../../base/problem.js";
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

  return scenario.value.faults.map((_entry, index) => {
    const { fault, ...source } = faultAt(scenario, index);
    const { name } = fault;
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
    const options = part(true);
    const misfit = fault.misfit?.(options as never);
    if (misfit) throw new InputError({ ...placeOf(["fault"]), message: `the fault "${name}" ${misfit}` });
    const withTool = (path: string, ...at: (string | number)[]): string =>
      path.replace(TOOL_IN_PATH, (tool) =>
        mustExist("tool", withRole(tool, roles, placeOf(at)), known.tool, placeOf(at)),
      );
    const { set, remove } = options as { set?: object; remove?: string[] };
    if (set)
      options.set = Object.fromEntries(Object.entries(set).map(([path, to]) => [withTool(path, "set", path), to]));
    if (remove) options.remove = remove.map((path, i) => withTool(path, "remove", i));
    return { name, at, until: at + held, flap, options, scope: part(false) as ExchangeScope, ...source };
  });
}

/** The fault that an entry names and, for one of the user's own, where a set-up finds it again. */
function faultAt(scenario: Scenario, index: number): { fault: Fault } & Pick<TimedFault, "custom" | "module"> {
  const written = scenario.value.faults[index]!.fault;
  const place = scenario.placeOf(["faults", index, "fault"]);
  const inCode = scenario.customFaults?.[index];
  if (inCode) {
    const custom = engineFault(inCode, place);
    return { fault: custom, custom };
  }
  if (!MODULE_PATH.test(written)) return { fault: FAULTS.get(mustExist("fault", written, FAULTS.keys(), place))! };
  const url = moduleUrl(written, scenario.file);
  return { fault: engineFault(loadFault(url, place), place), module: { url, place } };
}

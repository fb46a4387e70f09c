// What can be drilled on the config's set-up, as far as that shows without a request.

import { InputError } from "../base/problem.js";
import { type PlanOptions, planDrill, whyOnlyForFake } from "../real/drill/plan.js";
import { knownServer } from "../real/drill/tool-roles.js";
import type { Scenario } from "../setup/scenario/library.js";
import { possibleProtocols, spokenProtocols } from "../setup/scenario/needs.js";
import { DEFAULT_FAKE, loadDefinition } from "../setup/scenario/server.js";
import { drillConfig, TIME_LIMIT } from "./drill-options.js";

/** A function that gives a scenario's obstacles. Undefined if this server has no `drill` section. */
export function drillObstacles(file: string, server?: string): ((scenario: Scenario) => string[]) | undefined {
  const config = drillConfig(file, server);
  if (!config.drill) return undefined;
  const { dependency, tool, protocol } = config.drill;
  const spoken: readonly string[] = protocol ? [protocol] : spokenProtocols(config);
  const known = knownServer(config);
  const roles = { definition: known ?? loadDefinition(DEFAULT_FAKE, {}), readOnly: new Map(), call: undefined };
  const options: Omit<PlanOptions, "scenario"> = {
    ...{ config, target: {}, timeLimit: TIME_LIMIT, liftEarly: false },
    ...{ dependency: dependency?.url, dependencyListen: dependency?.listen },
    radius: { includeWrites: false, tools: known && tool },
  };
  return (scenario) => {
    const onlyForFake = whyOnlyForFake(scenario);
    if (onlyForFake) return [onlyForFake];
    const version = possibleProtocols(scenario).findLast((one) => spoken.includes(one)) ?? spoken.at(-1)!;
    try {
      return planDrill({ ...options, scenario }, roles, version).obstacles;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return error.problems.map(({ message }) => message);
    }
  };
}

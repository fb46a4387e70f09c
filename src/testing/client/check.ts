// A team's client through scenarios, by its adapter.
import { parseDuration, SECOND } from "../../base/duration.js";
import { InputError } from "../../base/problem.js";
import type { Scenario } from "../../setup/scenario/library.js";
import { type ScenarioSelector, selectScenarios } from "../scenario.js";
import type { ClientAdapter } from "./adapter.js";
import { judgeClient } from "./judge.js";
import { adapterObserver } from "./observe.js";
import { type ClientResult, withoutUnspoken } from "./result.js";
import { CONVERGENCE_SCENARIOS, planTrials } from "./trial.js";
import { withholding } from "./withhold.js";

/** A period of `maxAge` comes to a little more, by the time that a listing takes. */
const AGE_SLACK = 5 * SECOND;

export interface ClientOptions {
  /** Default: the six convergence scenarios. Only a scenario's server, protocols, faults and changes count. One with `protocols` runs on exactly those. */
  scenarios?: ScenarioSelector[];
  /** The path of a catalog, a manifest or a fake's definition, in place of the default fake. */
  server?: string;
}

/**
 * Gives one result for each scenario and each era that the client speaks, and rejects with whatever the adapter throws.
 * After a scenario's last change, the client has two minutes plus its `maxAge` to catch up. It is then audited 20 times, over
 * 20 minutes or twice `maxAge`, and whenever a listing outlives `maxAge`. The worst verdict counts.
 */
export async function checkClient(adapter: ClientAdapter, options: ClientOptions = {}): Promise<ClientResult[]> {
  return checkClientIn(selectScenarios(options.scenarios ?? CONVERGENCE_SCENARIOS), adapter, options);
}

export async function checkClientIn(
  scenarios: Scenario[],
  adapter: ClientAdapter,
  { server }: ClientOptions,
): Promise<ClientResult[]> {
  const maxAge = maxAgeOf(adapter);
  const maxAgeMs = maxAge === undefined ? null : maxAge + AGE_SLACK;
  const subject = {
    name: adapter.name,
    observer: withholding(adapterObserver(adapter, maxAge, maxAgeMs), withheldBy(adapter)),
    maxAgeMs,
    soundMaxAge: maxAge,
  };
  const results: ClientResult[] = [];
  for (const trial of scenarios.flatMap((scenario) => planTrials(scenario, server)))
    results.push(await judgeClient(trial, subject));
  return withoutUnspoken(results);
}

function withheldBy({ name, withholds = [] }: ClientAdapter): readonly string[] {
  if (Array.isArray(withholds) && withholds.every((one) => typeof one === "string")) return withholds;
  throw new InputError({
    message: `${name}: withholds must be a list of names`,
    next: 'Write a tool as "add_note", and an argument as "search_orders.customer".',
  });
}

function maxAgeOf({ name, maxAge }: ClientAdapter): number | undefined {
  if (maxAge === undefined) return undefined;
  const ms = parseDuration(String(maxAge));
  if (ms) return ms;
  throw new InputError({
    message: `${name}: maxAge cannot be "${maxAge}"`,
    next: "Give a duration with its unit, such as 5m. A client that lists on every use needs none.",
  });
}

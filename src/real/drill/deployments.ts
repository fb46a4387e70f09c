// A scenario's deployments as faults of the proxy. Unlike a fake's, each is undone in the end.
import type { Release } from "../../../fakes/release.js";
import type { TimedFault } from "../../../fakes/timeline.js";
import { listed } from "../../base/words.js";
import { hasProbe } from "../../model/metrics/metrics.js";
import type { Config } from "../../setup/config/config.js";
import type { Setup } from "../../setup/scenario/setup.js";
import { clashingNames, deployedCatalog } from "../proxy/deployed-catalog.js";

type Change = Setup["changes"][number];

/** One for each change. `hold` is how long the last release is shown. A return to the real one shows nothing new. */
export function deploymentFaults({ changes, world }: Setup, hold: number): TimedFault[] {
  const real = world.server.release;
  return changes.map((change, i) => {
    const { release = real, signal = false } = change.kind === "deploy" ? change : {};
    const until = changes[i + 1]?.at ?? change.at + (release === real ? 0 : hold);
    const custom = deployedCatalog(real, release, signal);
    return { name: custom.name, custom, options: {}, scope: {}, at: change.at, until };
  });
}

export function isReturnToReal(change: Change, real: Release): boolean {
  return change.kind === "deploy" && change.release === real;
}

/** By each name that a tool is shown under, its real one. */
export function realNames({ changes }: Setup): Map<string, string> {
  const tools = changes.flatMap((change) => (change.kind === "deploy" ? change.release.tools : []));
  return new Map(tools.map(({ definition, purpose }) => [definition.name, purpose]));
}

export function obstacleToChange(change: Change, name: string, setup: Setup, config: Config): string | undefined {
  const { release, replicas } = setup.world.server;
  if (change.kind !== "deploy") return `a proxy cannot make the change "${name}"`;
  if (change.replicas.length < replicas) return `the ${name} is for some replicas, and a proxy cannot tell them apart`;
  if (change.approved && hasProbe(config.metrics))
    return `the ${name} is approved, and a drill cannot change your monitor's manifest`;
  const shown = setup.changes.flatMap((one) => (one.kind === "deploy" ? one.release : []));
  const clashes = clashingNames(release, change.release, shown);
  return clashes.length > 0
    ? `the ${name} gives ${listed(clashes)} to another tool, so a call could run the wrong one`
    : undefined;
}

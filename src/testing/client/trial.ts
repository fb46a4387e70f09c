// A scenario on one era of the protocol, for one client.
import { MINUTE } from "../../base/duration.js";
import type { Tool } from "../../mcp/catalog/tool.js";
import { isModern, type Protocol } from "../../mcp/protocol/versions.js";
import { parseConfig } from "../../setup/config/load.js";
import type { Scenario } from "../../setup/scenario/library.js";
import { possibleProtocols } from "../../setup/scenario/needs.js";
import { planRuns } from "../../setup/scenario/runs.js";
import type { Setup } from "../../setup/scenario/setup.js";
import type { Look } from "./tap.js";

export const CONVERGENCE_SCENARIOS = [
  "two-page-baseline",
  "removal-then-refresh",
  "notification-without-refresh",
  "unfinished-pagination",
  "same-name-changed-schema",
  "no-list-changed",
];

/** After the last change, a client has this long to catch up, beyond any `maxAge`. */
export const GRACE = 2 * MINUTE;
const SHORTEST_WATCH = 20 * MINUTE;

export interface Trial {
  name: string;
  protocol: Protocol;
  /** Its server speaks one era only, since a client that is given the choice always takes the same. */
  setup: Setup;
  /** When the first disturbance begins, and when the last ends. */
  onset: number;
  calm: number;
}

/** A client that could not talk to the server, with what it said of that. */
export interface Unspoken {
  complaint: string;
}

/** Each method starts a new client. */
export interface Observer {
  watch(trial: Trial): Promise<Look[] | Unspoken>;
  /** One look at a client that has just read the catalog, to learn its tidying. */
  glance(setup: Setup): Promise<Look | Unspoken>;
}

export function planTrials(scenario: Scenario, server?: string): Trial[] {
  const open = { ...scenario, value: { ...scenario.value, transport: "http" as const, credentials: undefined } };
  return planRuns([open], { ...parseConfig(undefined, { rules: ["-"] }), server }, 1).map(({ plan, setup }) => {
    const { protocol, server } = setup.world;
    const isOfEra = (one: Protocol): boolean => isModern(one) === isModern(protocol) && server.protocols.includes(one);
    const protocols = scenario.value.protocols
      ? [protocol]
      : [...new Set([...possibleProtocols(scenario).filter(isOfEra), protocol])];
    return {
      name: scenario.name,
      protocol,
      setup: { ...setup, world: { ...setup.world, server: { ...server, protocols } } },
      onset: Math.min(...plan.disturbances.map(({ at }) => at)),
      calm: Math.max(0, ...plan.disturbances.map(({ at, until }) => until ?? at)),
    };
  });
}

/** When a client is judged, in the scenario's own time. It is long enough to find out a policy that is only declared. */
export function judgedSpan({ calm }: Trial, maxAge = 0): { from: number; end: number } {
  const from = calm + GRACE + maxAge;
  return { from, end: from + Math.max(SHORTEST_WATCH, 2 * maxAge) };
}

/** The trial's server, undisturbed, with these tools on one page. */
export function serving({ setup }: Trial, tools: Tool[]): Setup {
  const { server } = setup.world;
  const release = {
    ...server.release,
    tools: tools.map((definition) => ({ ...server.release.tools[0]!, definition })),
  };
  return { ...setup, faults: [], changes: [], world: { ...setup.world, server: { ...server, release, pages: 1 } } };
}

// How late the metrics pages show a request. A collector's page, or a cached one, changes only now and then.

import { isCounting } from "../../check/calibrate/ledger.js";
import { isPlatformMetric } from "../../check/rules/platform.js";
import type { Response } from "../../mcp/protocol/response.js";
import { type Bench, LEAST_WAIT } from "./bench.js";

/** The waits after which the pages are read again, until they show some calls. */
const POLLS = [LEAST_WAIT, 350, 500, 500, 1000, 1000, 2000, 2000];
const CALLS = 4;

interface Sighting {
  after: number;
  /** The page changed within this long before it was read. */
  within: number;
}

/** Undefined if no page is late. The first try ends just after a refresh, so the second waits for most of a period. */
export async function measureLag(bench: Bench, call: (turn: number) => Promise<Response>): Promise<number | undefined> {
  const first = await awaitCalls(bench, call, [...new Set(bench.pages.addresses.map(({ isGateways }) => isGateways))]);
  // A page that shows no success at all would only make us wait again.
  const second = await awaitCalls(bench, call, [...first.keys()]);
  const lags = [...first].map(([side, { after, within }]) => {
    const again = second.get(side)?.after ?? 2 * after;
    return Math.max(after, again) > LEAST_WAIT ? Math.max(after, within + again) : 0;
  });
  return Math.max(0, ...lags) || undefined;
}

/** `sides` says whether to watch the server's pages (false), the gateway's (true) or both. */
async function awaitCalls(
  bench: Bench,
  call: (turn: number) => Promise<Response>,
  sides: boolean[],
): Promise<Map<boolean, Sighting>> {
  const { pages } = bench;
  const sightings = new Map<boolean, Sighting>();
  await bench.send(CALLS, call);
  let after = 0;
  for (const within of POLLS) {
    if (sightings.size === sides.length) break;
    const { rounds } = await bench.close(within);
    after += within;
    const { families, sum } = pages.merged();
    for (const [name, rises] of sum(rounds)) {
      const family = families.get(name)!;
      const total = [...rises.values()].reduce((all, { count }) => all + count, 0);
      const isNew = sides.includes(family.isGateways) && !sightings.has(family.isGateways);
      if (isNew && isCounting(family) && !isPlatformMetric(name) && total >= CALLS)
        sightings.set(family.isGateways, { after, within });
    }
  }
  return sightings;
}

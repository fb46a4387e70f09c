// A team's client before a scenario's fake, in virtual time.

import { withFaultErrors } from "../../../fakes/custom/errors.js";
import { outsideCaller } from "../../../fakes/exchange.js";
import { SECOND } from "../../base/duration.js";
import { EPOCH } from "../../check/run/calendar.js";
import { DIGEST_FIELDS } from "../../mcp/catalog/digest.js";
import { isObject, isToolList, type Tool } from "../../mcp/catalog/tool.js";
import { toMilliseconds } from "../../mcp/convergence/audit.js";
import { fetchRequest } from "../../mcp/protocol/fetch.js";
import { startLiveFake } from "../../real/live-fake.js";
import { VirtualTime } from "../../record/clock.js";
import { MCP_URL, Network, ORIGIN } from "../../record/network.js";
import type { Setup } from "../../setup/scenario/setup.js";
import { withScopedGlobals } from "../scoped-globals.js";
import type { ClientAdapter, ConnectedClient } from "./adapter.js";
import { advance, settled } from "./patience.js";
import { type Look, type Offer, Tap } from "./tap.js";
import { GRACE, judgedSpan, type Observer, type Unspoken } from "./trial.js";

/** A listing that is under way gets this long to finish before it is judged. */
const WALK_DEADLINE = 30 * SECOND;
/** A client may list in the background. */
const FIRST_LISTING_WITHIN = 30 * SECOND;
const LOOKS = 20;

/** In milliseconds from the start. The client is asked for its tools at each of `moments`. */
interface Schedule {
  moments: number[];
  onset: number;
  from: number;
  /** It is also asked as each listing reaches this age, since a slower timer could fall in step with the moments. */
  maxAgeMs?: number | null;
}

export function adapterObserver(adapter: ClientAdapter, maxAge: number | undefined, maxAgeMs: number | null): Observer {
  return {
    watch(trial) {
      const { from, end } = judgedSpan(trial, maxAge);
      const onset = Math.min(trial.onset, from);
      const moments = [...spread(0, from), ...spread(from, end)];
      return withFaultErrors(trial.setup, (setup) => observe(adapter, setup, { moments, onset, from, maxAgeMs }));
    },
    async glance(setup) {
      const looks = await observe(adapter, setup, {
        moments: [0, FIRST_LISTING_WITHIN],
        onset: Infinity,
        from: Infinity,
      });
      return Array.isArray(looks) ? looks.at(-1)! : looks;
    },
  };
}

function spread(start: number, stop: number): number[] {
  return Array.from({ length: LOOKS }, (_, look) => Math.round(start + ((stop - start) * look) / LOOKS));
}

function observe(adapter: ClientAdapter, setup: Setup, schedule: Schedule): Promise<Look[] | Unspoken> {
  const { moments, onset, from, maxAgeMs } = schedule;
  return withScopedGlobals(async (install, overrides) => {
    const time = new VirtualTime(EPOCH, install);
    const { site } = startLiveFake(setup, time.awaitedClock);
    const tap = new Tap(
      site,
      time.clock,
      new Network(time, site.injector).awaitedSend(outsideCaller("http"), site.edge),
    );
    const fetch: typeof globalThis.fetch = async (input, init) => {
      const request = new Request(input, init);
      if (new URL(request.url).origin !== ORIGIN)
        throw new TypeError(`${request.url} cannot be fetched: only ${MCP_URL} can be reached during a scenario`);
      return fetchRequest(tap.send, request, init?.signal ?? (input instanceof Request ? input.signal : undefined));
    };
    overrides.fetch = fetch;

    let client: ConnectedClient | undefined;
    const ask = (): Promise<Offer> =>
      settled(time, "tools()", () => tap.ask(async () => copied(await client!.tools())));
    const looks: Look[] = [];
    const lookAt = async (moment: number, stage?: Look["stage"]): Promise<void> => {
      await advance(time, Math.max(0, EPOCH + moment - time.clock.now()));
      let answer = await ask();
      for (let waited = 0; tap.recorder.isWalking && waited < WALK_DEADLINE; waited += SECOND) {
        await advance(time, SECOND);
        answer = await ask();
      }
      stage ??= moment >= from ? "judged" : time.clock.now() < EPOCH + onset ? "new" : "catching up";
      looks.push(tap.look(stage, answer));
    };
    try {
      client = await settled(time, "connect()", () => adapter.connect({ url: MCP_URL, fetch }));
      for (const moment of moments) {
        const listedAt = toMilliseconds(looks.at(-1)?.evidence.discoveryStartedAt);
        const expiry = listedAt - EPOCH + (maxAgeMs ?? Infinity);
        if (expiry >= from && expiry < moment) await lookAt(expiry);
        await lookAt(moment);
      }
      if (tap.remind(setup, looks.at(-1)!)) await lookAt(time.clock.now() - EPOCH + GRACE, "reminded");
      return tap.isUnspoken ? { complaint: "" } : looks;
    } catch (error) {
      if (!tap.isUnspoken) throw error;
      return { complaint: String((error as Error)?.message ?? error) };
    } finally {
      await settled(time, "close()", () => client?.close?.()).catch((error) => {
        if (!tap.isUnspoken) throw error;
      });
    }
  });
}

/** As JSON, which is how a model gets them. A client may also alter its own later. */
function copied(offered: unknown): Tool[] {
  const kept =
    Array.isArray(offered) &&
    offered.map((tool) => isObject(tool) && Object.fromEntries(DIGEST_FIELDS.map((field) => [field, tool[field]])));
  const tools: unknown = JSON.parse(JSON.stringify(kept));
  if (isToolList(tools)) return tools;
  throw new TypeError("tools() must give an array of tools, each with its name and inputSchema");
}

// A team's client before a scenario's fake, in virtual time, with a tap on its wire.
import { createExchange, outsideCaller } from "../../../fakes/exchange.js";
import { serveRelease } from "../../../fakes/mcp/served-release.js";
import { SECOND } from "../../base/duration.js";
import { EPOCH } from "../../check/run/calendar.js";
import { DIGEST_FIELDS, pick } from "../../mcp/catalog/digest.js";
import type { Tool } from "../../mcp/catalog/tool.js";
import type { Evidence } from "../../mcp/convergence/audit.js";
import { EvidenceRecorder } from "../../mcp/convergence/collect.js";
import { fetchRequest } from "../../mcp/protocol/fetch.js";
import type { Send } from "../../mcp/protocol/wire.js";
import { startLiveFake } from "../../real/live-fake.js";
import { wiretap } from "../../record/agent/wiretap.js";
import { VirtualTime } from "../../record/clock.js";
import { MCP_URL, Network, ORIGIN } from "../../record/network.js";
import type { Setup } from "../../setup/scenario/setup.js";
import { withScopedGlobals } from "../scoped-globals.js";
import type { ClientAdapter, OfferedTool } from "./adapter.js";
import { advance, settled } from "./patience.js";

/** A listing that is under way gets this long to finish before it is judged. */
const WALK_DEADLINE = 30 * SECOND;

/** One look at the client. */
export interface ClientSnapshot {
  evidence: Evidence;
  offered: Tool[];
  served: Tool[];
}

/** The client is asked for its tools at each of `moments`, in milliseconds from the start. Those before `from` only use it. */
export function observeClient(
  adapter: ClientAdapter,
  setup: Setup,
  { moments, from, maxAgeMs }: { moments: number[]; from: number; maxAgeMs: number | null },
): Promise<ClientSnapshot[]> {
  return withScopedGlobals(async (install, overrides) => {
    const time = new VirtualTime(EPOCH, install);
    const { site } = startLiveFake(setup, time.awaitedClock);
    const recorder = new EvidenceRecorder(time.clock, "");
    const caller = outsideCaller("http");
    const tapped = wiretap(new Network(time, site.injector).awaitedSend(caller, site.edge), recorder);
    const send: Send = (request, respond) => {
      const { method, protocol } = createExchange(request, caller);
      if (method === "tools/list" && protocol) recorder.protocol = protocol;
      return tapped(request, respond);
    };
    const fetch: typeof globalThis.fetch = async (input, init) => {
      const request = new Request(input, init);
      if (new URL(request.url).origin !== ORIGIN)
        throw new TypeError(`${request.url} is not there: only ${MCP_URL} can be reached during a scenario`);
      return fetchRequest(send, request, init?.signal ?? (input instanceof Request ? input.signal : undefined));
    };
    overrides.fetch = fetch;

    const client = await settled(time, "connect()", () => adapter.connect({ url: MCP_URL, fetch }));
    const snapshots: ClientSnapshot[] = [];
    try {
      for (const moment of moments) {
        await advance(time, Math.max(0, EPOCH + moment - time.clock.now()));
        let kept = await settled(time, "tools()", () => client.tools());
        for (let waited = 0; recorder.isWalking && waited < WALK_DEADLINE; waited += SECOND) {
          await advance(time, SECOND);
          kept = await settled(time, "tools()", () => client.tools());
        }
        if (moment < from) continue;
        const served = serveRelease(site.server, site.replicas[0]!.release, recorder.protocol).tools;
        const offered = completed(kept, served);
        const [clientDigest, serverDigest] = [offered, served].map((tools) => recorder.digest(tools));
        snapshots.push({ offered, served, evidence: recorder.evidence({ clientDigest, serverDigest, maxAgeMs }) });
      }
    } finally {
      await settled(time, "close()", () => client.close?.());
    }
    return snapshots;
  });
}

/** Many hosts keep only what their model takes. Such a host can't be out of date in a field that it never keeps. */
function completed(offered: readonly OfferedTool[], served: Tool[]): Tool[] {
  if (!Array.isArray(offered) || offered.some((tool) => typeof tool?.name !== "string" || !tool.inputSchema))
    throw new TypeError("tools() must give an array of tools, each with its name and inputSchema");
  const unkept = DIGEST_FIELDS.filter((field) => offered.every((tool) => tool[field] === undefined));
  const byName = new Map(served.map((tool) => [tool.name, tool]));
  return offered.map(
    (tool) => ({ ...pick(tool, DIGEST_FIELDS), ...pick(byName.get(tool.name) ?? {}, unkept) }) as Tool,
  );
}

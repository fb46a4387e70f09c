// The wire between a team's client and a scenario's fake, on either clock.
import { createExchange, outsideCaller } from "../../../fakes/exchange.js";
import { serveRelease } from "../../../fakes/mcp/served-release.js";
import { LIST_CHANGED } from "../../../fakes/mcp/signals.js";
import type { Site } from "../../../fakes/site.js";
import { project } from "../../mcp/catalog/digest.js";
import { findToolProblem, type Tool } from "../../mcp/catalog/tool.js";
import type { Evidence } from "../../mcp/convergence/audit.js";
import { EvidenceRecorder } from "../../mcp/convergence/collect.js";
import { isModern, LEGACY } from "../../mcp/protocol/versions.js";
import type { Clock, Send } from "../../mcp/protocol/wire.js";
import { wiretap } from "../../record/agent/wiretap.js";
import type { Setup } from "../../setup/scenario/setup.js";

/** One look at a client. */
export interface Look {
  /** `new` until the first disturbance, `judged` once the time to catch up is over, and `reminded` after `remind`. */
  stage: "new" | "catching up" | "judged" | "reminded";
  /** All but the client's digest and its policy. */
  evidence: Evidence;
  offered: Tool[];
  discovered: Tool[];
  served: Tool[];
  /** It listed the tools in order to answer. */
  hasListed: boolean;
  /** The client withholds all that the trial could show. */
  isMoot?: boolean;
}

export type Offer = Pick<Look, "offered" | "hasListed">;

/** Its last listing is of the tools that the server now has. */
export function hasRead({ evidence }: Look): boolean {
  return evidence.discoveredDigest === evidence.serverDigest;
}

export class Tap {
  readonly send: Send;
  readonly recorder: EvidenceRecorder;
  /** The protocol versions of the client's requests. */
  readonly #protocols = new Set<string>();
  #listings = 0;

  constructor(
    private readonly site: Site,
    clock: Pick<Clock, "now">,
    send: Send,
  ) {
    this.recorder = new EvidenceRecorder(inOrder(clock), "");
    const tapped = wiretap(send, this.recorder);
    const caller = outsideCaller("http");
    this.send = (request, respond) => {
      const { method, protocol } = createExchange(request, caller);
      // A handshake belongs to the older era, whichever version it names.
      if (protocol) this.#protocols.add(method === "initialize" && isModern(protocol) ? LEGACY : protocol);
      if (method === "tools/list") this.#listings++;
      if (method === "tools/list" && this.#serves(protocol)) this.recorder.protocol = protocol;
      return tapped(request, respond);
    };
  }

  /** The client has asked only for protocol versions that this server doesn't speak. */
  get isUnspoken(): boolean {
    const asked = [...this.#protocols];
    return asked.length > 0 && !asked.some((one) => this.#serves(one)) && this.recorder.discovered.length === 0;
  }

  async ask(tools: () => Promise<Tool[]> | Tool[]): Promise<Offer> {
    const before = this.#listings;
    const offered = await tools();
    return { offered, hasListed: this.#listings > before };
  }

  look(stage: Look["stage"], { offered, hasListed }: Offer): Look {
    const { recorder, site } = this;
    const projected = (tools: readonly unknown[]): Tool[] =>
      tools.some(findToolProblem) ? [] : tools.map((tool) => project(tool as Tool, recorder.protocol));
    const served = serveRelease(site.server, site.replicas[0]!.release, recorder.protocol).tools;
    return {
      stage,
      hasListed,
      evidence: recorder.evidence({ serverDigest: recorder.digest(served) }),
      offered: projected(offered),
      discovered: projected(recorder.discovered),
      served: projected(served),
    };
  }

  /**
   * Signals a silent change after all, if the client is listening and has yet to read it. Only that shows whether a client
   * which lists on signals alone takes in a new definition under an old name.
   */
  remind({ changes }: Setup, last: Look): boolean {
    const { server, replicas } = this.site;
    const wasSilent = changes.some((change) => change.kind === "deploy" && !change.signal);
    if (!wasSilent || !server.listChanged || this.recorder.isDeaf || hasRead(last)) return false;
    for (const { signals } of replicas) signals.emit(LIST_CHANGED);
    return true;
  }

  #serves(protocol: string): boolean {
    return this.site.server.protocols.some((one) => one === protocol);
  }
}

/** A signal and the listing that it causes can share a millisecond, and their order decides the verdict. */
function inOrder(clock: Pick<Clock, "now">): Pick<Clock, "now"> {
  let last = 0;
  return {
    now() {
      last = Math.max(last + 1, clock.now());
      return last;
    },
  };
}

import { isDeepStrictEqual } from "node:util";
import { project } from "../../mcp/catalog/digest.js";
import type { Tool } from "../../mcp/catalog/tool.js";
import type { Evidence } from "../../mcp/convergence/audit.js";
import type { EvidenceRecorder } from "../../mcp/convergence/collect.js";
import { isModern } from "../../mcp/protocol/versions.js";
import type { JsonObject } from "../../mcp/protocol/wire.js";

const MONITOR_TIMEOUT_MS = 5000;

/** The three views of a catalog that the audit compares: the wire's, the agent's and the monitor's. */
export class RegistryWatch {
  /** By name: each tool as it was sent, and as the SDK handed it over. */
  readonly #listed = new Map<string, { sent: Tool; parsed: Tool }>();
  #offered: Tool[] | undefined;
  #served: { tools_digest: string | null; protocol: string; startedAt: number } | undefined;

  constructor(private readonly maxAgeMs: number | null) {}

  page(isFirst: boolean, sent: JsonObject, parsed: JsonObject): void {
    if (isFirst) this.#listed.clear();
    const parsedTools = new Map((parsed.tools as Tool[]).map((tool) => [tool.name, tool]));
    for (const tool of sent.tools as Tool[]) {
      const copy = parsedTools.get(tool.name);
      if (copy) this.#listed.set(tool.name, structuredClone({ sent: tool, parsed: copy }));
    }
  }

  outputSchemaOf(name: string): unknown {
    return (this.#listed.get(name)?.sent ?? this.#offered?.find((tool) => tool.name === name))?.outputSchema;
  }

  offer(tools: readonly Tool[]): void {
    // The SDKs strip the fields that they don't know, which is no staleness.
    this.#offered = tools.map((tool) => {
      const listed = this.#listed.get(tool.name);
      const isAsListed = listed && isDeepStrictEqual(project(tool), project(listed.parsed));
      return isAsListed ? listed.sent : structuredClone(project(tool));
    });
  }

  /** Asks a monitor what it last saw of the server. If it doesn't say, nothing is known. */
  async consult(monitor: URL, server: string): Promise<void> {
    const askedAt = Date.now();
    try {
      const response = await fetch(new URL("digests", monitor), { signal: AbortSignal.timeout(MONITOR_TIMEOUT_MS) });
      const seen = ((await response.json()) as JsonObject[]).find((one) => one.server === server);
      const { tools_digest, protocol, age_ms } = seen as { tools_digest: string; protocol: string; age_ms: number };
      this.#served = { tools_digest, protocol, startedAt: askedAt - age_ms };
    } catch {
      this.#served = undefined;
    }
  }

  evidence(recorder: EvidenceRecorder): Evidence {
    const clientDigest = this.#offered ? recorder.digest(this.#offered) : null;
    const evidence = recorder.evidence({ clientDigest, serverDigest: null, maxAgeMs: this.maxAgeMs });
    const served = this.#served;
    // An older walk may be the stale one, and the two eras give a catalog different digests.
    const isComparable =
      served &&
      served.startedAt > Date.parse(evidence.discoveryStartedAt ?? "") &&
      isModern(served.protocol) === isModern(evidence.protocolVersion);
    return isComparable ? { ...evidence, serverDigest: served.tools_digest } : evidence;
  }
}

import { PROTOCOLS } from "../../mcp/protocol/versions.js";
import { isObject, type JsonObject } from "../../mcp/protocol/wire.js";
import type { ExchangeKind } from "../../model/recording.js";
import { LONGEST_VALUE } from "../monitor/exporter.js";

const MOST_UNPROVEN = 20;
const MOST_PROVEN = 1000;

/** The values of one label. Those that nothing vouches for have little room, so that they can't crowd out the real ones. */
class Vocabulary {
  readonly #proven: Set<string>;
  readonly #unproven = new Set<string>();

  constructor(known: readonly string[] = []) {
    this.#proven = new Set(["", ...known]);
  }

  prove(name: string): void {
    if (this.#proven.size >= MOST_PROVEN || name.length > LONGEST_VALUE) return;
    this.#proven.add(name);
    this.#unproven.delete(name);
  }

  labelOf(name: string): string {
    if (this.#proven.has(name)) return name;
    if (this.#unproven.size < MOST_UNPROVEN && name.length <= LONGEST_VALUE) this.#unproven.add(name);
    return this.#unproven.has(name) ? name : "other";
  }
}

/** Bounds the label values that a stranger, or a model, can choose. A name is proven by a listing or by a success. */
export class Names {
  readonly methods = new Vocabulary(["connect", "initialize", "server/discover", "ping", "tools/list", "tools/call"]);
  readonly tools = new Vocabulary();

  /** `result` is the answer's, if there was one. */
  bounded(kind: ExchangeKind, result?: JsonObject): ExchangeKind {
    const { method, tool, outcome, protocol } = kind;
    if (outcome === "ok") {
      this.methods.prove(method);
      this.tools.prove(tool);
    }
    if (method === "tools/list" && Array.isArray(result?.tools)) {
      for (const listed of result.tools) if (isObject(listed)) this.tools.prove(String(listed.name));
    }
    return {
      ...kind,
      method: this.methods.labelOf(method),
      tool: this.tools.labelOf(tool),
      protocol: protocol === "" || (PROTOCOLS as readonly string[]).includes(protocol) ? protocol : "other",
    };
  }
}

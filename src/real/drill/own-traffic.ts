import { packageVersion } from "../../base/package-root.js";
import { findResultProblem } from "../../mcp/probe/result.js";
import type { SyntheticCall } from "../../mcp/probe/synthetic.js";
import { Client } from "../../mcp/protocol/client.js";
import type { Outcome } from "../../mcp/protocol/outcome.js";
import type { Response } from "../../mcp/protocol/response.js";
import { OWN } from "../proxy/blast-radius.js";
import type { Preflight } from "./preflight.js";
import type { Connection } from "./proxy.js";

/** However slow the server gets, the drill adds no more to its load than this. */
const MOST_IN_FLIGHT = 20;
/** How long a burst from others keeps the drill silent. */
const CREDIT_SECONDS = 10;
const MOST_PAGES = 100;

/** Safe calls, to give rates something to count where staging is idle. */
export class OwnTraffic {
  readonly outcomes = new Set<Outcome>();
  readonly #client: Client;
  #calls: SyntheticCall[];
  #token: string | undefined;
  #isOpen = false;
  #isStale = false;
  /** By a tool's real name, the one that it is offered under. Absent until the catalog has changed. */
  #offered: Map<string, string> | undefined;
  #inFlight = 0;
  #sent = 0;
  #othersCounted = 0;
  /** Requests of others that have yet to stand in for one of ours. */
  #credit = 0;

  constructor(
    private readonly connection: Connection,
    private readonly preflight: Preflight,
  ) {
    const { endpoint, clock, timeout, protocol, headers } = connection;
    const info = { name: OWN.traffic, version: packageVersion() };
    const token = (): string | undefined => this.#token;
    this.#client = new Client({ endpoint, clock, timeout, protocol, headers, info, token });
    this.#calls = preflight.drillPlan.calls;
  }

  /** Tries each call once, and drops those that fail: made-up arguments must not add errors of their own. */
  async tryCalls(): Promise<void> {
    await this.#open();
    const working: SyntheticCall[] = [];
    for (const call of this.#calls) if ((await this.#ask(call)).outcome === "ok") working.push(call);
    this.#calls = working;
  }

  /** Called at the script's rate. `others` is how many requests others have sent so far. */
  async tick(others: number): Promise<void> {
    const burst = Math.max(1, this.preflight.drillPlan.rate * CREDIT_SECONDS);
    this.#credit = Math.min(burst, this.#credit + others - this.#othersCounted);
    this.#othersCounted = others;
    if (this.#isStale && this.#isOpen) await this.#list();
    if (this.#credit >= 1) this.#credit--;
    else if (!this.#isOpen) await this.#open();
    else if (this.#inFlight < MOST_IN_FLIGHT) void this.#send();
  }

  /** The catalog has changed. An agent that heeds this stops calling a tool that is gone, and so raises no error. */
  signal(): void {
    this.#isStale = this.preflight.drillPlan.heedsSignals;
  }

  close(): Promise<void> {
    return new Promise((resolve) => this.#client.close(resolve));
  }

  async #open(): Promise<void> {
    // The probe tells of a token that cannot be had.
    this.#token = await (async () => this.connection.token?.())().catch(() => this.#token);
    await this.close();
    const { outcome } = await this.#client.connect();
    this.outcomes.add(outcome);
    this.#isOpen = outcome === "ok";
  }

  async #list(): Promise<void> {
    this.#isStale = false;
    const offered = new Map<string, string>();
    for (let page = 0, cursor: unknown; page < MOST_PAGES; page++) {
      const { result } = await this.#client.ask("tools/list", cursor === undefined ? {} : { cursor });
      if (!Array.isArray(result?.tools)) return;
      for (const name of result.tools.map((tool) => String(tool?.name)))
        offered.set(this.preflight.drillPlan.realNames.get(name) ?? name, name);
      cursor = result.nextCursor ?? undefined;
      if (cursor === undefined) break;
    }
    this.#offered = offered;
  }

  async #send(): Promise<void> {
    const call = this.#calls[this.#sent++ % this.#calls.length];
    if (call && this.#offered?.has(call.tool) === false) return;
    this.#inFlight++;
    const { outcome, result, flaw, status } = await this.#ask(call);
    this.#inFlight--;
    const schema = call && this.preflight.roles.readOnly.get(call.tool)?.outputSchema;
    this.outcomes.add(outcome === "ok" && call && findResultProblem(result!, schema) ? "invalid_result" : outcome);
    if (status === 401 || flaw === "session_lost" || (flaw && "spawn" in this.connection.endpoint))
      this.#isOpen = false;
  }

  #ask(call: SyntheticCall | undefined): Promise<Response> {
    if (!call) return this.#client.ask("tools/list");
    const { inputSchema } = this.preflight.roles.readOnly.get(call.tool)!;
    return this.#client.ask(
      "tools/call",
      { name: this.#offered?.get(call.tool) ?? call.tool, arguments: call.arguments ?? {} },
      { inputSchema },
    );
  }
}

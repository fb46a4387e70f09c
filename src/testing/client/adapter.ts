import type { Tool } from "../../mcp/catalog/tool.js";

/** What it takes to put a team's own client through a scenario. Everything else is read from the wire. */
export interface ClientAdapter {
  name: string;
  /** Its refresh policy, such as `5m`: the longest that it keeps a listing without a signal. It is held to this. */
  maxAge?: string;
  /** What it keeps from its model on purpose, by the server's names: `add_note`, `delete_*` or `*.customer`, for an argument. */
  withholds?: readonly string[];
  /**
   * Starts a new client, and is called many times. For that client, the global `fetch` is this `fetch` too, and reaches only
   * `url`. The global `setTimeout`, `setInterval`, `setImmediate`, `Date` and `performance.now` are virtual.
   */
  connect(server: { url: string; fetch: typeof fetch }): Promise<ConnectedClient>;
}

export interface ConnectedClient {
  /** What it would offer its model now. It may tidy names, fields and schemas, so long as it always does. */
  tools(): readonly OfferedTool[] | Promise<readonly OfferedTool[]>;
  close?(): unknown;
}

export type OfferedTool = Pick<Tool, "name"> & {
  title?: string | undefined;
  description?: string | undefined;
  inputSchema: unknown;
  outputSchema?: unknown;
  annotations?: unknown;
  execution?: unknown;
};

/** How a host keeps its tool registry and its connection. Durations are milliseconds. */
export interface AgentConfig {
  name: string;
  workflow: string;
  /** Which official client: `@modelcontextprotocol/sdk` or `@modelcontextprotocol/client`. */
  sdk: "v1" | "v2";
  /** When it lists the tools again. A number is a period. */
  refresh: "on-signal" | "never" | number;
  pages: "all" | "first";
  /** Whether it asks for change signals, where the protocol lets it choose. */
  listen: boolean;
  /** Whether it starts anew after losing its session or its notification stream. */
  reconnect: boolean;
  /** How many more times it tries a failed call. */
  retries: number;
  timeout: number;
  /** The time between its pings, if it sends any. */
  ping?: number | undefined;
  /** How many tasks make one run of its workflow, and how long the run then waits for approval. */
  runs?: { tasks: number; approval?: number | undefined } | undefined;
  /** Its part of the traffic, from 0 to 1. */
  share: number;
}

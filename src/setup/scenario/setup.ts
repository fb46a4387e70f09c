import type { FakeServer, Release } from "../../../fakes/release.js";
import type { ServerChange, TimedFault } from "../../../fakes/timeline.js";
import type { Protocol } from "../../mcp/protocol/versions.js";
import type { AgentConfig } from "./agent-config.js";
import type { Secrets } from "./plan.js";
import type { MonitorSettings, OAuthSettings } from "./schema.js";

export type ScenarioChange =
  | ServerChange
  | { kind: "approve" }
  | { kind: "monitor"; up: boolean }
  | { kind: "scrapes"; up: boolean }
  | { kind: "traffic"; rate: number };

/** All that a run has in common with its healthy run. Durations are milliseconds. */
export interface World {
  seed: number;
  protocol: Protocol;
  server: FakeServer;
  transport: "http" | "stdio";
  /** What the server demands of callers. Without it or `oauth`, the server is open. */
  token: string | undefined;
  oauth: OAuthSettings | undefined;
  /** With them, the run is traced. */
  secrets?: Secrets | undefined;
  agents: AgentConfig[];
  /** Calls a second. */
  rate: number;
  /** A probe starts at `phase`, and every `interval` before and after. */
  probe: { interval: number; phase: number; timeout: number };
  monitor?: MonitorSettings | undefined;
}

/** What to record, as plain data that can be sent to a worker. */
export interface Setup {
  world: World;
  duration: number;
  faults: TimedFault[];
  changes: (ScenarioChange & { at: number })[];
}

/** Every release that a scenario ever serves, the first one first. */
export function servedReleases(server: FakeServer, changes: ScenarioChange[]): Release[] {
  return [server.release, ...changes.flatMap((change) => (change.kind === "deploy" ? [change.release] : []))];
}

import type { Manifest } from "../../mcp/catalog/manifest.js";
import type { Redactor } from "../../mcp/probe/redact.js";
import type { ProbeTarget } from "../../mcp/probe/target.js";
import type { Api } from "../../prometheus/api/request.js";
import type { Matcher } from "../../prometheus/promql/matchers.js";
import type { Config } from "../../setup/config/config.js";
import type { Scenario } from "../../setup/scenario/library.js";
import type { BlastRadius } from "../proxy/blast-radius.js";

/** All that a drill was told, checked and with its defaults. Durations are milliseconds. */
export interface DrillOptions {
  scenario: Scenario;
  config: Config;
  /** The MCP server, and how the drill's own requests reach it. */
  target: ProbeTarget;
  manifest?: Manifest | undefined;
  /** Knows every secret that was read. */
  redactor: Redactor;

  /** The proxy stands in front of this URL: at `dependencyListen`, or without that at `listen`, instead of the server. */
  dependency?: string | undefined;
  dependencyListen?: string | undefined;
  /** A way to the proxy from further out, such as the gateway, for the drill's own requests. */
  via?: string | undefined;
  listen: string;
  rewriteHost: boolean;
  /** The drill's own calls a second, instead of the scenario's. */
  rate?: number | undefined;

  prometheus: Api;
  alertmanager?: Api | undefined;
  webhook?: { listen: string; token: string | undefined } | undefined;
  match: Matcher[];
  /** The last link that must be seen to hold. */
  upTo: "rule" | "route" | "receiver";

  radius: Omit<BlastRadius, "readOnly">;
  silence: boolean;
  timeLimit: number;
  /** Lift the faults once everyone has been told or the deadline has passed, where that can change no result. */
  liftEarly: boolean;
  /** The healthy time before the first fault, instead of the scenario's. */
  lead?: number | undefined;
  /** How long to wait for health and quiet before refusing. */
  settle: number;
  abortIf: string[];
  /** If false, the prediction is recorded afresh. */
  cache?: boolean | undefined;
}

/** The same for several scenarios in a row. */
export type GameDayOptions = Omit<DrillOptions, "scenario"> & { scenarios: Scenario[] };

export function isInFrontOfServer(options: Pick<DrillOptions, "dependency" | "dependencyListen">): boolean {
  return options.dependency === undefined || options.dependencyListen !== undefined;
}

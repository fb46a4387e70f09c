import type { Manifest } from "../../mcp/catalog/manifest.js";
import type { Redactor } from "../../mcp/probe/redact.js";
import type { SyntheticCall } from "../../mcp/probe/synthetic.js";
import type { ProbeTarget } from "../../mcp/probe/target.js";
import type { Headers } from "../../mcp/protocol/wire.js";

export interface PageAddress {
  url: string;
  isGateways: boolean;
  /** Read anew for each scrape, so that a rotated token takes effect. */
  headers(): Promise<Headers>;
}

export interface CalibrationOptions {
  target: ProbeTarget;
  redactor: Redactor;
  /** The config's, which may forbid tools and name a safe call. */
  manifest: Manifest | undefined;
  pages: PageAddress[];
  /** How late a page may show a request, if the user knows. */
  refresh: number | undefined;
  failingCall: SyntheticCall | undefined;
  raisingCall: SyntheticCall | undefined;
  dependency: string | undefined;
  listen: string;
  rewriteHost: boolean;
  includeWrites: boolean;
  timeLimit: number;
}

// From the flags of `calibrate` to its options. Nothing here sends a request.

import { dirname, resolve } from "node:path";
import { attemptInto } from "../../base/attempt.js";
import { SECOND } from "../../base/duration.js";
import { readCatalog } from "../../mcp/catalog/catalog-file.js";
import { Redactor } from "../../mcp/probe/redact.js";
import type { SyntheticCall } from "../../mcp/probe/synthetic.js";
import { connectionTo } from "../../mcp/probe/target.js";
import type { CalibrationOptions, PageAddress } from "../../real/calibrate/options.js";
import {
  parseArgumentsFlag,
  parseDurationFlag,
  parseUrlFlag,
  readTarget,
  type TargetOptions,
  usage,
} from "../target-options.js";
import type { OpenConfig } from "./config-file.js";

type Page = "metrics" | "gatewayMetrics";
type CallFlags = Partial<Record<`${"failing" | "raising"}${"Call" | "Arguments"}`, string>>;
type PageFlags = Partial<Record<Page, string[]> & Record<`${Page}${"TokenEnv" | "TokenFile" | "HeaderFile"}`, string>>;

export interface CalibrateFlags extends TargetOptions, CallFlags, PageFlags {
  config?: string;
  server?: string;
  check?: boolean;
  refresh?: string;
  dependency?: string;
  listen?: string;
  rewriteHost?: boolean;
  includeWrites?: boolean;
  timeLimit?: string;
  linger?: string;
  yes?: boolean;
  json?: boolean;
}

/** A little longer than agents wait for a call. */
const TIME_LIMIT = 65 * SECOND;

export async function readCalibrationOptions(
  url: string,
  flags: CalibrateFlags,
  config: OpenConfig,
): Promise<CalibrationOptions> {
  const { dependency, listen } = flags;
  if ((dependency === undefined) !== (listen === undefined))
    throw usage(
      "--dependency and --listen go together",
      "The server must reach its dependency through the port of --listen.",
    );
  const redactor = new Redactor();
  const { server } = config.written;
  const catalog = server && attemptInto([])(() => readCatalog(resolve(dirname(config.source.file), server)));
  const pages = [...(await pagesOf("metrics", flags, redactor)), ...(await pagesOf("gatewayMetrics", flags, redactor))];
  if (new Set(pages.map((page) => page.url)).size < pages.length)
    throw usage("a metrics page is given twice", "Give each once, or its counts would be doubled.");
  return {
    target: await readTarget([parseUrlFlag("the server", url)!], flags),
    redactor,
    manifest: catalog ? catalog.manifest : undefined,
    pages,
    refresh: parseDurationFlag("--refresh", flags.refresh),
    failingCall: callOf("failing", flags),
    raisingCall: callOf("raising", flags),
    dependency: parseUrlFlag("--dependency", dependency),
    listen: listen ?? "0",
    rewriteHost: flags.rewriteHost ?? false,
    includeWrites: flags.includeWrites ?? false,
    timeLimit: parseDurationFlag("--time-limit", flags.timeLimit) ?? TIME_LIMIT,
  };
}

function callOf(kind: "failing" | "raising", flags: CallFlags): SyntheticCall | undefined {
  const [tool, given] = [flags[`${kind}Call`], parseArgumentsFlag(`--${kind}-arguments`, flags[`${kind}Arguments`])];
  if (tool === undefined && given) throw usage(`--${kind}-arguments needs --${kind}-call`, "Name the tool with it.");
  return tool === undefined ? undefined : { tool, arguments: given };
}

async function pagesOf(page: Page, flags: PageFlags, redactor: Redactor): Promise<PageAddress[]> {
  const isGateways = page === "gatewayMetrics";
  const credentials = {
    tokenEnv: flags[`${page}TokenEnv`],
    tokenFile: flags[`${page}TokenFile`],
    headerFile: flags[`${page}HeaderFile`],
  };
  const addresses = (flags[page] ?? []).map(async (given): Promise<PageAddress> => {
    const url = parseUrlFlag(isGateways ? "--gateway-metrics" : "--metrics", given)!;
    const { token, headers } = connectionTo(await readTarget([url], credentials), redactor);
    return {
      url,
      isGateways,
      headers: async () => ({ ...headers, ...(token && { authorization: `Bearer ${await token()}` }) }),
    };
  });
  return Promise.all(addresses);
}

// The options with which a command names an API of the alerting stack, and signs in to it.

import type { Redactor } from "../mcp/probe/redact.js";
import { connectionTo } from "../mcp/probe/target.js";
import type { Api } from "../prometheus/api/request.js";
import { parseUrlFlag, readTarget } from "./target-options.js";

export type Source = "prometheus" | "alertmanager";
export type SourceFlags = Partial<
  Record<Source | `${Source}${"TokenEnv" | "TokenFile" | "HeaderFile"}`, string> &
    Record<`${Source}HeaderEnv`, string[]>
>;

export async function apiOf(source: Source, flags: SourceFlags, redactor: Redactor): Promise<Api | undefined> {
  const url = parseUrlFlag(`--${source}`, flags[source]);
  if (!url) return undefined;
  const target = await readTarget([url], {
    tokenEnv: flags[`${source}TokenEnv`],
    tokenFile: flags[`${source}TokenFile`],
    headerEnv: flags[`${source}HeaderEnv`],
    headerFile: flags[`${source}HeaderFile`],
  });
  const { token, headers } = connectionTo(target, redactor);
  return { url, headers: () => ({ ...headers, ...(token && { authorization: `Bearer ${token()}` }) }) };
}

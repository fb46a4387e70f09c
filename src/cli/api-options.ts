// The options with which a command names an API of the alerting stack, and signs in to it.

import type { Redactor } from "../mcp/probe/redact.js";
import { connectionTo } from "../mcp/probe/target.js";
import type { Api } from "../prometheus/api/request.js";
import { parseUrlFlag, readTarget } from "./target-options.js";

type ApiName = "prometheus" | "alertmanager";
export type ApiFlags = Partial<
  Record<ApiName | `${ApiName}${"TokenEnv" | "TokenFile" | "HeaderFile"}`, string> &
    Record<`${ApiName}HeaderEnv`, string[]>
>;

export async function apiOf(name: ApiName, flags: ApiFlags, redactor: Redactor): Promise<Api | undefined> {
  const url = parseUrlFlag(`--${name}`, flags[name]);
  if (!url) return undefined;
  const target = await readTarget([url], {
    tokenEnv: flags[`${name}TokenEnv`],
    tokenFile: flags[`${name}TokenFile`],
    headerEnv: flags[`${name}HeaderEnv`],
    headerFile: flags[`${name}HeaderFile`],
  });
  const { token, headers } = connectionTo(target, redactor);
  return { url, headers: () => ({ ...headers, ...(token && { authorization: `Bearer ${token()}` }) }) };
}

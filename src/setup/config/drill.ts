// The settings of `drill`. Each key is an option's name, and a secret is only ever named, by its variable or file.

import { z } from "zod";
import { oneOrMore } from "./declaration.js";
import type { ConfigSection } from "./keys.js";
import { nameOrPath, pathKey } from "./keys.js";

const text = z.string().min(1);
const url = text
  .refine((given) => /^https?:\/\//i.test(given) && URL.canParse(given), "must be an http:// or https:// URL")
  .refine(
    (given) => !URL.canParse(given) || new URL(given).password === "",
    "holds a password; name a secret by its variable or file",
  );
const address = z.union([z.int().min(0).max(65535).transform(String), text]);
const time = z.union([z.literal(0).transform(String), text]);
const variable = z.string().regex(/^[A-Za-z_]\w*$/, "expected the name of an environment variable, not its value");
const data = z.union([text, z.record(z.string(), z.unknown()).transform((value) => JSON.stringify(value))]);

const credentials = {
  token_env: variable.optional().describe("The environment variable with the bearer token."),
  token_file: pathKey.optional().describe("The file with the bearer token."),
  header_env: z
    .record(z.string(), variable)
    .optional()
    .describe("Header names, each with the environment variable that holds its value."),
  header_file: pathKey.optional().describe("A file of `Name: value` header lines."),
};
export const service = <Shape extends z.ZodRawShape>(more: Shape) => {
  const full = z.strictObject({ url: url.describe("The URL, with any path prefix."), ...credentials, ...more });
  return z.union([url.transform((given) => ({ url: given }) as z.output<typeof full>), full]);
};

const settings = z.strictObject({
  scenarios: z
    .array(pathKey)
    .min(1, "needs at least one entry")
    .optional()
    .describe("The scenarios to drill if the command names none."),
  upstream: service({
    token_url: url.optional().describe("The OAuth token endpoint."),
    client_id: text.optional().describe("The OAuth client."),
    client_secret_env: variable.optional().describe("The environment variable with the client's secret."),
    scope: text.optional().describe("The OAuth scopes to request."),
    live_url: url.optional().describe("The liveness URL."),
    ready_url: url.optional().describe("The readiness URL."),
  })
    .optional()
    .describe("The MCP server."),
  listen: address.optional().describe("The proxy's `[host:]port`."),
  rewrite_host: z.boolean().optional().describe("Sends the upstream's own Host header."),
  dependency: z
    .strictObject({
      url: url.describe("The dependency's URL."),
      listen: address.describe("The `[host:]port` of its proxy."),
    })
    .optional()
    .describe("An HTTP dependency of the server, to proxy as well."),
  prometheus: service({}).optional().describe("The Prometheus to watch."),
  alertmanager: service({}).optional().describe("The Alertmanager to watch."),
  webhook: z
    .strictObject({
      listen: address.describe("The `[host:]port` to listen on."),
      token_env: variable.optional().describe("The environment variable with the token that notifications must carry."),
    })
    .optional()
    .describe("Where the drill receives Alertmanager's notifications."),
  match: oneOrMore(text).optional().describe("Only alerts with these labels count, such as job=billing."),
  up_to: z.enum(["rule", "route", "receiver"]).optional().describe("The last link to test."),
  silence: z.boolean().optional().describe("Silences the matching alerts instead of paging."),
  share: z
    .union([z.number().transform(String), text])
    .optional()
    .describe("The share of requests to fault, such as 25%."),
  client: oneOrMore(text).optional().describe("Faults only these clients."),
  tool: oneOrMore(text).optional().describe("Faults only these tools."),
  time_limit: time.optional().describe("The longest that a fault lasts."),
  lift_early: z.boolean().optional().describe("Lifts the faults once the result is certain."),
  abort_if: oneOrMore(text).optional().describe("Lifts all faults when this PromQL returns anything."),
  lead: time.optional().describe("The healthy time before the first fault."),
  settle: time.optional().describe("How long to wait for a healthy, quiet start."),
  linger: time.optional().describe("How long the proxy keeps forwarding afterwards."),
  via: url.optional().describe("A gateway for the drill's own requests."),
  traffic: text.optional().describe("The drill's own call rate, or `none`."),
  timeout: time.optional().describe("The deadline of each probe."),
  protocol: text.optional().describe("The MCP version to speak."),
  manifest: pathKey.optional().describe("The server's manifest."),
  call: text.optional().describe("The tool that the drill calls."),
  arguments: data.optional().describe("The call's arguments, or @FILE."),
  expect: data.optional().describe("What the call's result must contain, or @FILE."),
});

export const drillKeys = {
  drill: settings.optional().describe("Defaults for the options of `drill`. See `drill --help`."),
};

export type DrillSettings = z.output<typeof settings>;

/** With its paths resolved against the file's folder. */
export function readDrillSettings({
  value: { drill },
  near,
}: ConfigSection<typeof drillKeys>): DrillSettings | undefined {
  if (!drill) return undefined;
  const inFile = (given: string | undefined): string | undefined =>
    given?.startsWith("@") ? `@${near(given.slice(1))}` : given;
  return {
    ...drill,
    scenarios: drill.scenarios?.map((name) => nameOrPath(name, near)),
    upstream: withFiles(drill.upstream, near),
    prometheus: withFiles(drill.prometheus, near),
    alertmanager: withFiles(drill.alertmanager, near),
    manifest: drill.manifest && near(drill.manifest),
    arguments: inFile(drill.arguments),
    expect: inFile(drill.expect),
  };
}

export function withFiles<T extends { token_file?: string | undefined; header_file?: string | undefined }>(
  service: T | undefined,
  near: (path: string) => string,
): T | undefined {
  return (
    service && {
      ...service,
      token_file: service.token_file && near(service.token_file),
      header_file: service.header_file && near(service.header_file),
    }
  );
}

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
const address = z.union([z.int().min(0).max(65535).transform(String), text]).describe("A port, or host:port.");
const time = z.union([z.literal(0).transform(String), text]).describe("A duration, such as 5m.");
const variable = z.string().regex(/^[A-Za-z_]\w*$/, "expected the name of an environment variable, not its value");
const data = z.union([text, z.record(z.string(), z.unknown()).transform((value) => JSON.stringify(value))]);

const credentials = {
  token_env: variable.optional().describe("The variable that holds its bearer token."),
  token_file: pathKey.optional().describe("The file that holds its bearer token."),
  header_env: z.record(z.string(), variable).optional().describe("For each header, the variable with its value."),
  header_file: pathKey.optional().describe("A file of headers, one Name: value a line."),
};
export const service = <Shape extends z.ZodRawShape>(more: Shape) => {
  const full = z.strictObject({ url, ...credentials, ...more });
  return z.union([url.transform((given) => ({ url: given }) as z.output<typeof full>), full]);
};

const settings = z.strictObject({
  scenarios: z
    .array(pathKey)
    .min(1, "needs at least one entry")
    .optional()
    .describe("The game day, if the command names no scenario."),
  upstream: service({
    token_url: url.optional(),
    client_id: text.optional(),
    client_secret_env: variable.optional(),
    scope: text.optional(),
    live_url: url.optional(),
    ready_url: url.optional(),
  })
    .optional()
    .describe("The MCP server."),
  listen: address.optional(),
  rewrite_host: z.boolean().optional(),
  dependency: z
    .strictObject({ url, listen: address })
    .optional()
    .describe("An HTTP dependency of the server, to stand before as well."),
  prometheus: service({}).optional(),
  alertmanager: service({}).optional(),
  webhook: z
    .strictObject({ listen: address, token_env: variable.optional() })
    .optional()
    .describe("Where Alertmanager's notifications are received."),
  match: oneOrMore(text).optional().describe("Only alerts with these labels count, such as job=billing."),
  up_to: z.enum(["rule", "route", "receiver"]).optional(),
  silence: z.boolean().optional(),
  share: z.union([z.number().transform(String), text]).optional(),
  client: oneOrMore(text).optional(),
  tool: oneOrMore(text).optional(),
  time_limit: time.optional(),
  lift_early: z.boolean().optional(),
  abort_if: oneOrMore(text).optional(),
  lead: time.optional(),
  settle: time.optional(),
  linger: time.optional(),
  via: url.optional(),
  traffic: text.optional(),
  timeout: time.optional(),
  protocol: text.optional(),
  manifest: pathKey.optional(),
  call: text.optional(),
  arguments: data.optional(),
  expect: data.optional(),
});

export const drillKeys = {
  drill: settings.optional().describe("The options of `drill`, which its command line overrides."),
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

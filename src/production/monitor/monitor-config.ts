import { dirname, resolve } from "node:path";
import { z } from "zod";
import { type Located, type Path, parseYaml } from "../../base/document.js";
import { MINUTE, SECOND } from "../../base/duration.js";
import { InputError } from "../../base/problem.js";
import { readSource } from "../../base/read.js";
import { duration, formatKey, validate } from "../../base/validate.js";
import { clientProfileSchema } from "../../mcp/probe/client-profile-file.js";
import { HEADER_VALUE, type Secret } from "../../mcp/probe/credentials.js";
import { SIDE_FINDINGS } from "../../mcp/probe/finding.js";
import { DEFAULT_TIMEOUT, isHttpUrl, type ProbeTarget, resourceIndicator } from "../../mcp/probe/target.js";
import { HEADER_NAME } from "../../mcp/protocol/headers.js";
import { PROTOCOLS } from "../../mcp/protocol/versions.js";
import { isObject, type JsonObject } from "../../mcp/protocol/wire.js";

/** One server, and each way to it. */
export interface MonitoredServer {
  name: string;
  environment?: string | undefined;
  manifest?: string | undefined;
  rollout: number;
  interval: number;
  /** Checks in between leave the synthetic call out. */
  callInterval?: number | undefined;
  sideChecks: number | false;
  ignore?: readonly string[] | undefined;
  /** The one without a name takes the monitor's. */
  vantages: { name?: string; target: ProbeTarget }[];
}

export interface MonitorConfig {
  listen?: string | undefined;
  vantage?: string | undefined;
  maxLabelSets?: number | undefined;
  servers: MonitoredServer[];
}

export const DEFAULTS = { interval: 30 * SECOND, rollout: 15 * MINUTE, sideChecks: 5 * MINUTE };

const text = z.string().min(1);
const url = z
  .string()
  .refine(isHttpUrl, "expected an http:// or https:// URL")
  .transform((given) => new URL(given).href);
const period = duration.refine((ms) => ms > 0, "expected a duration above zero");
const headerValue = text.refine((value) => HEADER_VALUE.test(value), "expected one line of plain ASCII");
const health = z.strictObject({ live: url.optional(), ready: url.optional() });
const secret = z
  .strictObject(
    { env: text.optional(), file: text.optional() },
    {
      error: ({ code }) =>
        code === "invalid_type" ? "a secret does not belong here; write { env: NAME } or { file: PATH }" : undefined,
    },
  )
  .refine(({ env, file }) => !env !== !file, "give either env or file");

/** What a server may set for itself, or the file for all of them. */
const shared = z.strictObject({
  environment: text.optional(),
  interval: period.optional(),
  callInterval: period.optional(),
  timeout: period.optional(),
  rollout: duration.optional(),
  sideChecks: z.union([z.literal(false), period]).optional(),
  ignore: z.array(z.enum(SIDE_FINDINGS)).optional(),
  userAgent: headerValue.optional(),
  sizeBudget: z.int().positive().optional(),
  clients: z.array(clientProfileSchema).optional(),
});

const server = shared.extend({
  url: url.optional(),
  vantages: z
    .record(
      text,
      z.union([
        url.transform((href) => ({ url: href, health: undefined })),
        z.strictObject({ url, health: health.optional() }),
      ]),
    )
    .optional(),
  command: z.array(text, "expected a list, such as [node, server.js]").min(1).optional(),
  env: z.record(text, z.union([z.string(), secret])).optional(),
  protocol: z.enum(PROTOCOLS).optional(),
  manifest: text.optional(),
  call: z
    .strictObject({
      tool: text,
      arguments: z.custom<JsonObject>(isObject, "expected a mapping").optional(),
      expect: z.unknown().optional(),
    })
    .optional(),
  health: health.optional(),
  token: secret.optional(),
  oauth: z
    .strictObject({
      tokenUrl: url,
      clientId: text,
      clientSecret: secret,
      scope: text.optional(),
      resource: text.optional(),
      method: z.enum(["basic", "post"]).optional(),
    })
    .optional(),
  headers: z.record(z.string().regex(HEADER_NAME), z.union([headerValue, secret])).optional(),
});

const config = shared.extend({
  format: formatKey,
  listen: text.optional(),
  vantage: text.optional(),
  maxLabelSets: z.int().positive().optional(),
  servers: z.record(text, server).refine((all) => Object.keys(all).length > 0, "name at least one server"),
});

export function readMonitorConfig(path: string): MonitorConfig {
  const located = parseYaml(readSource(path));
  const { format: _, listen, vantage, maxLabelSets, servers: written, ...common } = validate(located, config).value;
  const reader = new ServerReader(located, dirname(path));
  const servers = Object.entries(written).map(([name, own]) => reader.read(name, { ...common, ...own }));
  // One server's process has no business with another's credentials.
  const withheld = Object.fromEntries(reader.variables.map((name) => [name, undefined]));
  for (const { target } of servers.flatMap(({ vantages }) => vantages)) target.env = { ...withheld, ...target.env };
  return { listen, vantage, maxLabelSets, servers };
}

class ServerReader {
  /** The environment variables that hold secrets. */
  readonly variables: string[] = [];

  constructor(
    private readonly located: Located,
    private readonly folder: string,
  ) {}

  read(name: string, given: z.output<typeof server>): MonitoredServer {
    const at = ["servers", name];
    const flaw = flawOfServer(given);
    if (flaw)
      throw new InputError({ ...this.located.placeOf(at), message: `the server "${name}" ${flaw[0]}`, next: flaw[1] });
    const { url, command, oauth, token, manifest } = given;
    const target: ProbeTarget = {
      ...given,
      timeout: given.timeout ?? DEFAULT_TIMEOUT,
      cwd: this.folder,
      token: token && this.secretAt([...at, "token"], token),
      // A replica expects the same audience as the gateway before it.
      oauth: oauth && {
        ...oauth,
        resource: oauth.resource ?? (url && resourceIndicator(url)),
        clientSecret: this.secretAt([...at, "oauth", "clientSecret"], oauth.clientSecret),
      },
      headers: this.valuesAt([...at, "headers"], given.headers),
      env: this.valuesAt([...at, "env"], given.env),
    };
    const others = Object.entries(given.vantages ?? {}).map(([vantage, way]) => ({
      name: vantage,
      target: { ...target, url: way.url, health: way.health },
    }));
    return {
      ...DEFAULTS,
      ...given,
      name,
      manifest: manifest && resolve(this.folder, manifest),
      vantages: url || command ? [{ target }, ...others] : others,
    };
  }

  private secretAt(path: Path, { env, file }: z.output<typeof secret>): Secret {
    if (!env) return { file: resolve(this.folder, file!) };
    this.variables.push(env);
    return { env, place: this.located.placeOf(path) };
  }

  private valuesAt(
    path: Path,
    values: Record<string, string | z.output<typeof secret>> = {},
  ): Record<string, string | Secret> {
    return Object.fromEntries(
      Object.entries(values).map(([name, value]) => [
        name,
        typeof value === "string" ? value : this.secretAt([...path, name], value),
      ]),
    );
  }
}

function flawOfServer({
  url,
  vantages = {},
  command,
  env,
  token,
  oauth,
  headers,
  health,
}: z.output<typeof server>): [string, string] | undefined {
  const isHttp = url !== undefined || Object.keys(vantages).length > 0;
  if (isHttp === (command !== undefined)) return ["needs either a url or a command", "Give one of them."];
  if (command && (token || oauth || headers))
    return ["runs on stdio, which takes no token or header", "Pass credentials under env."];
  if (isHttp && env) return ["has env, but no command", "Use token or headers."];
  if (isHttp && health && !url) return ["has health, but no url", "Give each vantage its own health."];
  return token && oauth ? ["has both token and oauth", "Keep one."] : undefined;
}

// Requests that no healthy client makes, to see what only an unlucky one would meet. They never turn a status false.
import type { Client, McpClientOptions } from "../protocol/client.js";
import type { Response } from "../protocol/response.js";
import { isModern, type Protocol } from "../protocol/versions.js";
import type { Send } from "../protocol/wire.js";
import type { ProbeContext } from "./context.js";
import { fetchOnce } from "./fetch-once.js";
import type { ProbeFinding, ProbeFindingKind } from "./finding.js";

const IMPOSSIBLE_VERSION = "2099-12-31";
const UNKNOWN_SESSION = "00000000-0000-4000-8000-000000000000";
const WELL_KNOWN = "/.well-known/oauth-protected-resource";
const MOST_MS = 2000;

type Noticed = [ProbeFindingKind, string] | undefined;

/** `main` is the check's own client, open and not yet closed. */
export async function sideChecks(context: ProbeContext, main: Client): Promise<ProbeFinding[]> {
  const { endpoint, info, headers = {} } = context.options;
  if (!("url" in endpoint)) return [];
  const protocol = main.protocol as Protocol;
  const marked = { ...headers, "user-agent": headers["user-agent"] ?? `${info.name}/${info.version} (side check)` };
  const timeout = Math.min(MOST_MS, context.timeLeft());
  const newClient = (overrides?: Partial<McpClientOptions>): Client =>
    context.newClient({ protocol, timeout, fallback: false, headers: marked, ...overrides });
  const { authorization, ...anonymous } = marked as Record<string, string>;
  const noticed = await Promise.all([
    checkVersions(newClient()),
    main.session ? checkLostSession(newClient(), protocol) : undefined,
    context.token || authorization
      ? checkChallenge(context, newClient({ token: undefined, headers: anonymous }), endpoint)
      : undefined,
  ]);
  return noticed.flatMap((found) => (found ? [{ kind: found[0], message: found[1], blocking: false }] : []));
}

async function checkVersions(client: Client): Promise<Noticed> {
  const claim: Noticed = ["false_version_claim", `the server claims to support the version ${IMPOSSIBLE_VERSION}`];
  if (isModern(client.protocol ?? "")) {
    client.protocol = IMPOSSIBLE_VERSION;
    const versions = (await client.ask("server/discover")).result?.supportedVersions;
    return Array.isArray(versions) && versions.includes(IMPOSSIBLE_VERSION) ? claim : undefined;
  }
  const params = { protocolVersion: IMPOSSIBLE_VERSION, capabilities: {}, clientInfo: client.options.info };
  const { result, error, status } = await client.ask("initialize", params);
  if (result?.protocolVersion === IMPOSSIBLE_VERSION) return claim;
  if (status !== 400 || error) return undefined;
  return ["newer_version_refused", "a client of a newer version gets HTTP 400, with no offer of another version"];
}

async function checkLostSession(client: Client, protocol: Protocol): Promise<Noticed> {
  client.protocol = protocol;
  client.session = UNKNOWN_SESSION;
  const { status } = await client.ask("tools/list");
  client.disconnect();
  if (status !== 400 && status !== 500) return undefined;
  return [
    "session_unrecoverable",
    `an unknown session gets HTTP ${status}, not 404, so clients won't recover from a restart`,
  ];
}

async function checkChallenge(
  context: ProbeContext,
  client: Client,
  { url, send }: { url: string; send: Send },
): Promise<Noticed> {
  const { status, headers } = await client.connect();
  if (status !== 401) return undefined;
  const { origin, pathname } = new URL(url);
  const get = (target: string): Promise<Response> =>
    fetchOnce(
      { verb: "GET", url: target, headers: { ...client.options.headers, accept: "application/json" } },
      { send, clock: context.clock, timeout: Math.min(MOST_MS, context.timeLeft()), json: true },
    );
  const [, named = ""] = /\bresource_metadata\s*=\s*"?([^"\s,]+)/i.exec(headers["www-authenticate"] ?? "") ?? [];
  const isNamed = URL.canParse(named);
  // The probe goes to no origin but the one that the user named, so metadata elsewhere is taken on trust.
  if (isNamed && new URL(named).origin !== origin) return undefined;
  const wellKnown = [`${origin}${WELL_KNOWN}${pathname.replace(/\/$/, "")}`, `${origin}${WELL_KNOWN}`];
  for (const target of new Set(isNamed ? [new URL(named).href] : wellKnown)) {
    const { outcome, result, flaw, status } = await get(target);
    if (outcome === "timeout" || outcome === "rate_limited" || flaw || (status >= 300 && status < 400))
      return undefined;
    const servers = outcome === "ok" ? result?.authorization_servers : undefined;
    if (Array.isArray(servers) && servers.length > 0) return undefined;
  }
  return ["auth_discovery_broken", "a new client gets a 401, and no metadata that names an authorization server"];
}

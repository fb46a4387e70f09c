// How each caller of a world reaches the server: over HTTP with its credentials, or as the parent of a process.
import type { Caller, Hop } from "../../fakes/exchange.js";
import { AUTH_PATHS, ISSUER_PATH, KNOWN_CLIENT } from "../../fakes/oauth/places.js";
import { HEALTH_PATHS } from "../../fakes/replica.js";
import { grantedToken } from "../mcp/probe/credentials.js";
import type { ProberOptions } from "../mcp/probe/prober.js";
import { Redactor } from "../mcp/probe/redact.js";
import type { Endpoint, Send } from "../mcp/protocol/wire.js";
import { Credentials, withBearer } from "./agent/credentials.js";
import type { Sdk } from "./agent/sdk.js";
import { fakeSpawn } from "./child-process.js";
import type { RecordContext } from "./context.js";
import { MCP_URL, ORIGIN } from "./network.js";

interface AgentAccess {
  host: Endpoint;
  load: Endpoint;
  credentials?: Credentials;
}

export function agentAccess(
  { world, time, site, network }: RecordContext,
  sdk: Sdk,
  host: Caller,
  load: Caller,
): AgentAccess {
  if (world.transport === "stdio")
    return {
      host: { spawn: fakeSpawn(host, site, time.awaitedClock) },
      load: { spawn: fakeSpawn(load, site, time.clock) },
    };
  const [hostSend, loadSend] = [network.awaitedSend(host, site.edge), network.send(load, site.edge)];
  const over = (send: Send): Endpoint => ({ url: MCP_URL, send: withToken(send, world.token) });
  if (!world.oauth) return { host: over(hostSend), load: over(loadSend) };
  const client =
    world.oauth.grant === "client_credentials" ? { ...KNOWN_CLIENT, expectedIssuer: ORIGIN + ISSUER_PATH } : undefined;
  const credentials = new Credentials({ sdk, client, serverUrl: MCP_URL, send: hostSend, clock: time.awaitedClock });
  return { host: over(hostSend), load: over(credentials.authorized(loadSend)), credentials };
}

export function probeAccess(
  { world, time, site, network }: RecordContext,
  caller: Caller,
  target: Hop,
): Pick<ProberOptions, "endpoint" | "token" | "health" | "redactor"> {
  const clock = time.awaitedClock;
  if (world.transport === "stdio") return { endpoint: { spawn: fakeSpawn(caller, site, clock) } };
  const endpoint = { url: MCP_URL, send: network.awaitedSend(caller, target) };
  const health = { live: ORIGIN + HEALTH_PATHS.live, ready: ORIGIN + HEALTH_PATHS.ready };
  if (!world.oauth) return { endpoint, health, token: () => world.token };
  const redactor = new Redactor();
  const { clientId, clientSecret: value } = KNOWN_CLIENT;
  const token = grantedToken(
    { tokenUrl: ORIGIN + AUTH_PATHS.token, clientId, clientSecret: { value }, resource: MCP_URL },
    { send: network.awaitedSend(caller, site.edge), clock, timeout: world.probe.timeout / 2, redactor },
  );
  return { endpoint, health, token, redactor };
}

function withToken(send: Send, token: string | undefined): Send {
  return token === undefined ? send : (request, respond) => send(withBearer(request, token), respond);
}

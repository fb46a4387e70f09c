// The version rules that hold on every transport.
import { isObject } from "../../src/mcp/catalog/tool.js";
import { ERROR } from "../../src/mcp/protocol/errors.js";
import { isModern, META, type Protocol } from "../../src/mcp/protocol/versions.js";
import type { Reply } from "../../src/mcp/protocol/wire.js";
import type { Exchange } from "../exchange.js";
import type { FakeServer } from "../release.js";
import { errorReply } from "../replies.js";

function metaOf({ request }: Exchange): Record<string, unknown> | undefined {
  const meta = request.message?.params?._meta;
  return isObject(meta) ? meta : undefined;
}

/** Whether a request stands alone. A server that knows no such revision treats it as one with no handshake. */
export function isStateless(exchange: Exchange, server: FakeServer): boolean {
  if (!server.protocols.some(isModern)) return false;
  return (
    metaOf(exchange)?.[META.protocolVersion] !== undefined ||
    (exchange.method !== "initialize" && isModern(exchange.protocol))
  );
}

export function unsupportedVersion(exchange: Exchange, server: FakeServer): Reply {
  return errorReply(exchange, 400, {
    code: ERROR.unsupportedVersion,
    message: "Unsupported protocol version",
    data: { supported: server.protocols, requested: exchange.protocol },
  });
}

export function refuseBadStateless(exchange: Exchange, server: FakeServer): Reply | undefined {
  const meta = metaOf(exchange);
  if (typeof meta?.[META.protocolVersion] !== "string" || !isObject(meta[META.clientCapabilities])) {
    const message = `_meta needs ${META.protocolVersion} and ${META.clientCapabilities}`;
    return errorReply(exchange, 400, { code: ERROR.invalidParams, message });
  }
  const isSpoken = isModern(exchange.protocol) && server.protocols.includes(exchange.protocol as Protocol);
  return isSpoken ? undefined : unsupportedVersion(exchange, server);
}

/** Only a stateless request says what its client can do. */
export function refuseMissingCapability(exchange: Exchange, needs: string[]): Reply | undefined {
  const declared = metaOf(exchange)?.[META.clientCapabilities];
  const missing = isObject(declared) ? needs.filter((name) => !Object.hasOwn(declared, name)) : [];
  if (missing.length === 0) return undefined;
  return errorReply(exchange, 400, {
    code: ERROR.missingCapability,
    message: "The client lacks a capability",
    data: { requiredCapabilities: Object.fromEntries(missing.map((name) => [name, {}])) },
  });
}

/** The version that `initialize` settles on: the one asked for, or else the server's newest with a handshake. */
export function agreedVersion({ request }: Exchange, server: FakeServer): Protocol | undefined {
  const spoken = server.protocols.filter((protocol) => !isModern(protocol));
  return spoken.find((protocol) => protocol === request.message?.params?.protocolVersion) ?? spoken.toSorted().at(-1);
}

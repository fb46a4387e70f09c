import type { JsonObject, Message } from "../../src/mcp/protocol/wire.js";
import { AUTH_PATHS } from "../oauth/places.js";
import { AT_AUTHORIZATION_SERVER } from "./at-authorization-server.js";
import { type Decision, defineShippedFault } from "./fault.js";

const WITHOUT_NEWEST: Decision = {
  reply(reply) {
    const keys = (reply.message as JsonObject | undefined)?.keys;
    return Array.isArray(keys) && keys.length > 1 ? { ...reply, message: { keys: keys.slice(1) } as Message } : reply;
  },
};

export const keysStale = defineShippedFault({
  name: "keys-stale",
  ...AT_AUTHORIZATION_SERVER,
  about: "A cache serves the signing keys from before the last `rotate_keys`, so the server can verify no new token.",
  arm:
    () =>
    ({ path }) =>
      path === AUTH_PATHS.keys ? WITHOUT_NEWEST : undefined,
});

import type { Guard } from "./replica.js";
import { bearerChallenge } from "./replies.js";

export function requireToken(token: string): Guard {
  const expected = `Bearer ${token}`;
  return ({ request: { headers } }) => {
    if (headers.authorization === expected) return undefined;
    return bearerChallenge(401, headers.authorization === undefined ? {} : { error: "invalid_token" });
  };
}

// How a scenario's callers reach its server, and what that rules out.
import type { FakeServer } from "../../../fakes/release.js";
import { definitionOf, type TimedFault } from "../../../fakes/timeline.js";
import { InputError } from "../../base/problem.js";
import type { Scenario } from "./library.js";
import type { World } from "./setup.js";

type Access = Pick<World, "transport" | "token" | "oauth">;

export function resolveAccess(scenario: Scenario, server: FakeServer): Access {
  const { transport, credentials } = scenario.value;
  if (transport === "stdio" && (credentials || server.replicas > 1)) {
    throw new InputError({
      ...scenario.placeOf([credentials ? "credentials" : "transport"]),
      message: `a stdio server has no ${credentials ? "credentials" : "replicas"}`,
      next: "Leave them out, or use HTTP.",
    });
  }
  return { transport, token: credentials?.token, oauth: credentials?.oauth };
}

/** A fault or a change that has nothing to act on would test nothing. */
export function refuseUnplayable(
  { value, placeOf }: Scenario,
  faults: TimedFault[],
  access: Access,
  toUseStdio = 'Add "transport: stdio".',
): void {
  const toUseOAuth = 'Add "credentials: oauth".';
  for (const [index, fault] of faults.entries()) {
    const { name, layer, needs, needsHttp } = definitionOf(fault);
    const refuse = (problem: string, next: string): never => {
      throw new InputError({ ...placeOf(["faults", index]), message: `the fault "${name}" ${problem}`, next });
    };
    if (access.transport === "stdio" && (layer === "client" || layer === "edge" || layer === "http"))
      refuse(`acts at the ${layer} layer, which stdio doesn't have`, "Use HTTP, or a fault of the handler.");
    if (access.transport === "stdio" && needsHttp)
      refuse(
        "is about a status, headers or a body, which stdio doesn't have",
        "Use HTTP, or only the JSON-RPC message.",
      );
    if (needs === "stdio" && access.transport !== "stdio") refuse("acts on a stdio process", toUseStdio);
    if (needs === "oauth" && (!access.oauth || access.transport === "stdio"))
      refuse("needs OAuth, over HTTP", toUseOAuth);
  }
  const rotation = value.changes.findIndex(({ rotate_keys }) => rotate_keys);
  if (rotation >= 0 && !access.oauth)
    throw new InputError({
      ...placeOf(["changes", rotation]),
      message: "there are no keys to rotate",
      next: toUseOAuth,
    });
}

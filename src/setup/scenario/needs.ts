// What a scenario's tags ask of a server, and the protocol versions that it then runs on.

import { dirname, resolve } from "node:path";
import { InputError } from "../../base/problem.js";
import { readSource } from "../../base/read.js";
import { parseData } from "../../mcp/catalog/json-file.js";
import { isModern, LEGACY, MODERN, PROTOCOLS, type Protocol } from "../../mcp/protocol/versions.js";
import type { Config } from "../config/config.js";
import { FEATURES, type Feature } from "../config/policy.js";
import type { Scenario } from "./library.js";
import { loadDefinition, shippedFakeNames } from "./server.js";

/** The tags that stand for what only some revisions have. */
const REVISIONS_WITH: Record<string, (protocol: Protocol) => boolean> = {
  handshake: (protocol) => !isModern(protocol),
  sessions: (protocol) => protocol >= "2025-03-26" && !isModern(protocol),
  oauth: (protocol) => protocol >= "2025-03-26",
  "structured-output": (protocol) => protocol >= "2025-06-18",
};

/** The tags that say what a scenario needs. Any other only names a group. */
export const NEEDS = [...new Set([...FEATURES, ...Object.keys(REVISIONS_WITH), ...PROTOCOLS])];

/** The revisions on which it can happen. Of several that it names, any one will do. */
export function possibleProtocols({ value: { tags }, placeOf }: Scenario): Protocol[] {
  const named = PROTOCOLS.filter((protocol) => tags.includes(protocol));
  const tests = Object.entries(REVISIONS_WITH).filter(([tag]) => tags.includes(tag));
  const possible = (named.length > 0 ? named : PROTOCOLS).filter((protocol) => tests.every(([, has]) => has(protocol)));
  if (possible.length > 0) return possible;
  const message = "no protocol version has all that these tags need";
  throw new InputError({ ...placeOf(["tags"]), message, next: "Remove one of them." });
}

/** The revisions that the team's server speaks. */
export function spokenProtocols({ protocols, server, placeOf }: Config): readonly Protocol[] {
  if (protocols || !server) return protocols ?? PROTOCOLS;
  const place = placeOf(["server"]);
  const defined = loadDefinition(server, place).protocols;
  if (defined || shippedFakeNames().includes(server)) return defined ?? PROTOCOLS;
  // A manifest's fake speaks every revision, whichever the manifest allows.
  const { value } = parseData(readSource(resolve(dirname(place.file), server)));
  return (value as { protocols?: Protocol[] }).protocols ?? PROTOCOLS;
}

/** A target at a fixed address keeps its `up` whatever becomes of the server. */
function hasFeature(feature: Feature, { features, metrics }: Config): boolean {
  return features[feature] ?? (feature !== "discovery" || metrics.instances.length === 0);
}

/** The tag for which it can't happen to this server, if there is one. */
export function unmetNeed(scenario: Scenario, config: Config, spoken: readonly Protocol[]): string | undefined {
  const { tags } = scenario.value;
  const lacking = FEATURES.find((feature) => tags.includes(feature) && !hasFeature(feature, config));
  if (lacking || possibleProtocols(scenario).some((protocol) => spoken.includes(protocol))) return lacking;
  const [feature] = Object.entries(REVISIONS_WITH).find(([tag, has]) => tags.includes(tag) && !spoken.some(has)) ?? [];
  return feature ?? possibleProtocols(scenario).join(" or ");
}

/** Its own versions where the server speaks them, else the server's. One that can't happen there keeps its own. */
export function chooseProtocols(scenario: Scenario, spoken: readonly Protocol[]): Protocol[] {
  const possible = possibleProtocols(scenario);
  const shared = possible.filter((protocol) => spoken.includes(protocol));
  const usable = shared.length > 0 ? shared : possible;
  const kept = (scenario.value.protocols ?? [LEGACY, MODERN]).filter((protocol) => usable.includes(protocol));
  if (kept.length > 0) return [...new Set(kept)];
  return usable.slice(-1);
}

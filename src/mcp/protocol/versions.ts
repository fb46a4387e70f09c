export const PROTOCOLS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"] as const;
export type Protocol = (typeof PROTOCOLS)[number];

/** The newest revision that opens with a handshake. */
export const LEGACY: Protocol = "2025-11-25";
/** The first stateless revision. */
export const MODERN: Protocol = "2026-07-28";

/** Revisions are dates, so they compare as text. */
export function isModern(protocol: string): boolean {
  return protocol >= MODERN;
}

/** The `_meta` keys of the stateless revisions. */
export const META = {
  protocolVersion: "io.modelcontextprotocol/protocolVersion",
  clientCapabilities: "io.modelcontextprotocol/clientCapabilities",
  clientInfo: "io.modelcontextprotocol/clientInfo",
  serverInfo: "io.modelcontextprotocol/serverInfo",
  subscriptionId: "io.modelcontextprotocol/subscriptionId",
} as const;

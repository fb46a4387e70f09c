import { serveRelease } from "../../fakes/mcp/served-release.js";
import type { Release } from "../../fakes/release.js";
import { buildManifest, type Manifest } from "../mcp/catalog/manifest.js";
import type { World } from "../setup/scenario/setup.js";

/** The manifest that a team would have committed for a release. It is all that the monitor is told. */
export function approvedManifest({ server, protocol, monitor }: World, release: Release): Manifest {
  const { serverInfo, capabilities, tools, offers, calls } = serveRelease(server, release, protocol);
  const snapshot = buildManifest({
    protocol,
    serverInfo,
    capabilities,
    tools,
    ...offers,
    instructions: release.instructions,
  });
  const synthetic = [...calls].find(([, { tool }]) => tool.purpose === server.synthetic);
  const manifest: Manifest = {
    ...snapshot,
    protocols: [protocol, ...(monitor?.protocols ?? [])],
    tools: [
      ...snapshot.tools.map((entry) => ({ ...entry, class: calls.get(entry.name)!.tool.class })),
      ...server.forbidden.map((name) => ({ name, class: "forbidden" as const })),
    ],
  };
  if (!synthetic) return manifest;
  const [name, { tool, result }] = synthetic;
  const [{ text }] = result.content as [{ text: string }];
  return { ...manifest, synthetic: { tool: name, arguments: tool.arguments, expect: text } };
}

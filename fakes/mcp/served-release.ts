import { memo, remember, reusingLast } from "../../src/base/memo.js";
import type { Tool } from "../../src/mcp/catalog/tool.js";
import { findViolation } from "../../src/mcp/catalog/validator.js";
import { headerParams } from "../../src/mcp/protocol/headers.js";
import { isModern, META } from "../../src/mcp/protocol/versions.js";
import type { JsonObject } from "../../src/mcp/protocol/wire.js";
import type { Offers } from "../offers.js";
import type { FakeServer, FakeTool, Release } from "../release.js";
import { offerOnWire, resultOnWire, toolOnWire } from "./revision.js";

interface ServedTool {
  tool: FakeTool;
  result: JsonObject;
  hasHeaderParams: boolean;
  /** Why these arguments don't fit. A simulated agent sends the same object again and again. */
  violationIn(args: unknown): string | undefined;
}

/** A release as one revision serves it, worked out once. */
export interface ServedRelease {
  serverInfo: { name: string; version: string };
  capabilities: JsonObject;
  /** The result of `initialize` or `server/discover`. */
  opening: JsonObject;
  tools: Tool[];
  /** As they are listed. */
  offers: Record<keyof Offers, JsonObject[]>;
  /** What goes with a result that a client may keep. */
  cacheHints: JsonObject;
  /** By cursor; the first page has none. */
  pages: Map<unknown, JsonObject>;
  calls: Map<string, ServedTool>;
  /** Adds what this revision requires of every result. */
  complete(result: JsonObject): JsonObject;
}

const servedByProtocol = memo((_: Release) => new Map<string, ServedRelease>(), new WeakMap());

export function serveRelease(server: FakeServer, release: Release, protocol: string): ServedRelease {
  return remember(servedByProtocol(release), protocol, () => publish(server, release, protocol));
}

function publish(server: FakeServer, release: Release, protocol: string): ServedRelease {
  const serverInfo = { name: server.name, version: release.version };
  const { prompts, resources, templates } = server.offers;
  const listed = (items: JsonObject[]): JsonObject[] => items.map((item) => offerOnWire(item, protocol));
  const capabilities = {
    tools: server.listChanged ? { listChanged: true } : {},
    ...(prompts.length > 0 && { prompts: {} }),
    ...(resources.length + templates.length > 0 && { resources: {} }),
  };
  const complete: ServedRelease["complete"] = isModern(protocol)
    ? (result) => ({ resultType: "complete", ...result, _meta: { [META.serverInfo]: serverInfo } })
    : (result) => result;
  const cacheHints = isModern(protocol) ? { ttlMs: server.ttl, cacheScope: "private" } : {};
  const greeting = isModern(protocol)
    ? { supportedVersions: server.protocols, ...cacheHints }
    : { protocolVersion: protocol, serverInfo };
  const { instructions } = release;
  const tools = release.tools.map(({ definition }) => toolOnWire(definition, protocol));

  const pageCount = Math.max(1, Math.min(server.pages, tools.length));
  const cursorOf = (page: number): string | undefined => (page === 0 ? undefined : btoa(`page:${page}`));
  const startOf = (page: number): number => Math.ceil((page * tools.length) / pageCount);
  const pages = Array.from({ length: pageCount }, (_, page): [unknown, JsonObject] => [
    cursorOf(page),
    complete({
      tools: tools.slice(startOf(page), startOf(page + 1)),
      ...(page + 1 < pageCount && { nextCursor: cursorOf(page + 1) }),
      ...cacheHints,
    }),
  ]);

  return {
    serverInfo,
    capabilities,
    opening: complete({ ...greeting, capabilities, ...(instructions !== undefined && { instructions }) }),
    tools,
    offers: { prompts: listed(prompts), resources: listed(resources), templates: listed(templates) },
    cacheHints,
    pages: new Map(pages),
    calls: new Map(
      release.tools.map((tool) => [
        tool.definition.name,
        {
          tool,
          result: complete(resultOnWire(tool.result, protocol)),
          hasHeaderParams: isModern(protocol) && Boolean(headerParams(tool.definition.inputSchema)?.length),
          violationIn: reusingLast((args) => findViolation(tool.definition.inputSchema!, args), Object.is),
        },
      ]),
    ),
    complete,
  };
}

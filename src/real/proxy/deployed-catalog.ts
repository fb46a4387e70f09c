// A deployment that only the proxy has made: it shows another catalog, and the real server answers for it.
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Exchange } from "../../../fakes/exchange.js";
import type { Decision, Fault } from "../../../fakes/faults/fault.js";
import { rewriteTools } from "../../../fakes/faults/rewrite-tools.js";
import { spoilArguments, spoilToolName, withArguments, withToolName } from "../../../fakes/faults/spoil.js";
import { unknownTool } from "../../../fakes/faults/tool-removed.js";
import type { FakeTool, Release } from "../../../fakes/release.js";
import { errorReply } from "../../../fakes/replies.js";
import type { Tool } from "../../mcp/catalog/tool.js";
import { ERROR } from "../../mcp/protocol/errors.js";
import { META } from "../../mcp/protocol/versions.js";
import { isObject, type JsonObject } from "../../mcp/protocol/wire.js";

/** The names in `shown` that the real server, or one of the `others`, gives to another tool. A call could run that one. */
export function clashingNames(real: Release, shown: Release, others: Release[] = []): string[] {
  const all = [real, ...others].flatMap(({ tools }) => tools);
  return shown.tools
    .filter(({ purpose, definition }) =>
      all.some((tool) => tool.definition.name === definition.name && tool.purpose !== purpose),
    )
    .map(({ definition }) => definition.name);
}

/** In `real`, each tool's purpose is its name. */
export function deployedCatalog(real: Release, shown: Release, signalsChange: boolean): Fault {
  const changed = real.tools.filter((tool) => !isDeepStrictEqual(successors(tool.purpose, shown), [tool.definition]));
  const added = shown.tools.filter(({ purpose }) => !real.tools.some(isFor(purpose))).map((tool) => tool.definition);
  const list = rewriteTools((tools, isLastPage) => [
    ...tools.flatMap((tool) => (changed.some(isFor(tool.name)) ? successors(tool.name, shown) : tool)),
    ...(isLastPage ? added : []),
  ]);
  const hasNewText =
    real.instructions !== shown.instructions ||
    added.some((tool) => tool.description !== undefined || proseIn(tool).length > 0) ||
    changed.some(({ purpose, definition }) =>
      successors(purpose, shown).some((tool) => !isDeepStrictEqual(wordsOf(tool), wordsOf(definition))),
    );
  const isIntroducedAnew = real.instructions !== shown.instructions || real.version !== shown.version;

  const call = (exchange: Exchange): Decision | undefined => {
    const { tool: name, request } = exchange;
    const now = shown.tools.find(({ definition }) => definition.name === name);
    const before = changed.find(isFor(now?.purpose ?? name));
    if (!before) return undefined;
    if (!now) return { answer: unknownTool(exchange), spoil: spoilToolName };
    const extra = requiredBy(now.definition).filter((key) => !requiredBy(before.definition).includes(key));
    const given = request.message?.params?.arguments;
    const answer = errorReply(exchange, 200, { code: ERROR.invalidParams, message: "Invalid arguments" });
    const asBefore = withToolName(request, before.purpose);
    if (extra.some((key) => !isObject(given) || given[key] === undefined))
      return { answer, spoil: () => spoilArguments(before.definition)(asBefore) };
    if (name === before.purpose && isDeepStrictEqual(now.definition.inputSchema, before.definition.inputSchema))
      return undefined;
    const { properties } = before.definition.inputSchema as JsonObject;
    const unknown = extra.filter((key) => !isObject(properties) || !Object.hasOwn(properties, key));
    const translated = withArguments(asBefore, Object.fromEntries(unknown.map((key) => [key, undefined])));
    return { request: translated, ifWrite: answer };
  };

  return {
    name: "deploy",
    layer: "handler",
    about: "The proxy shows the catalog of another release.",
    options: z.strictObject({}),
    signalsChange,
    spoils: changed.length > 0 ? "the calls that the new catalog would refuse" : undefined,
    exposes: hasNewText ? "changes what a model is told" : undefined,
    arm: () => (exchange) => {
      if (exchange.method === "tools/call") return call(exchange);
      const isOpening = exchange.method === "initialize" || exchange.method === "server/discover";
      return isOpening && isIntroducedAnew ? { result: (result) => introduced(result, real, shown) } : list(exchange);
    },
  };
}

function isFor(purpose: string): (tool: FakeTool) => boolean {
  return (tool) => tool.purpose === purpose;
}

function successors(purpose: string, { tools }: Release): Tool[] {
  return tools.filter(isFor(purpose)).map(({ definition }) => definition);
}

/** All that could make a model, or a host that asks before a write, treat the tool differently. */
function wordsOf({ name: _, inputSchema, ...words }: Tool): object {
  return { ...words, inputSchema: proseIn(inputSchema) };
}

/** Its strings, at any depth, that are more than a name or a type. */
function proseIn(value: unknown): string[] {
  if (typeof value === "string") return /^[\w.-]*$/.test(value) ? [] : [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(proseIn) : [];
}

function requiredBy({ inputSchema }: Tool): string[] {
  const { required } = inputSchema as JsonObject;
  return Array.isArray(required) ? required : [];
}

function introduced(result: JsonObject, real: Release, { version, instructions }: Release): JsonObject {
  const { serverInfo, _meta } = result;
  const versioned = (info: unknown): unknown => (isObject(info) ? { ...info, version } : info);
  return {
    ...result,
    ...(instructions !== real.instructions && { instructions }),
    ...(version !== real.version && {
      serverInfo: versioned(serverInfo),
      _meta: isObject(_meta) ? { ..._meta, [META.serverInfo]: versioned(_meta[META.serverInfo]) } : _meta,
    }),
  };
}

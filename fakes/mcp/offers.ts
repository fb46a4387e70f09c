// Listing, getting and reading a fake's prompts and resources.
import { UriTemplate } from "@modelcontextprotocol/sdk/shared/uriTemplate.js";
import { ERROR } from "../../src/mcp/protocol/errors.js";
import { isModern } from "../../src/mcp/protocol/versions.js";
import { isObject, type JsonObject, type Reply } from "../../src/mcp/protocol/wire.js";
import type { Exchange } from "../exchange.js";
import type { Offers } from "../offers.js";
import { errorReply, resultReply } from "../replies.js";
import type { ServedRelease } from "./served-release.js";

const LISTINGS = new Map<string, [keyof Offers, string]>([
  ["prompts/list", ["prompts", "prompts"]],
  ["resources/list", ["resources", "resources"]],
  ["resources/templates/list", ["templates", "resourceTemplates"]],
]);

/** Nothing, if the request is about something else or about something that the server doesn't declare. */
export function replyAboutOffers(exchange: Exchange, offers: Offers, served: ServedRelease): Reply | undefined {
  const { method, request } = exchange;
  if (!Object.hasOwn(served.capabilities, method.split("/", 1)[0]!)) return undefined;
  const params = request.message?.params ?? {};
  if (method === "prompts/get") return getPrompt(exchange, params, offers, served);
  if (method === "resources/read") return readResource(exchange, params.uri, offers, served);
  const [list, field] = LISTINGS.get(method) ?? [];
  if (!list) return undefined;
  if (params.cursor !== undefined) return invalid(exchange, "Invalid cursor");
  return resultReply(exchange, served.complete({ [field!]: served.offers[list], ...served.cacheHints }));
}

function getPrompt(exchange: Exchange, params: JsonObject, { prompts }: Offers, served: ServedRelease): Reply {
  const prompt = prompts.find(({ name }) => name === params.name);
  if (!prompt) return invalid(exchange, "Unknown prompt");
  const given = isObject(params.arguments) ? params.arguments : {};
  const missing = prompt.arguments?.find(({ name, required }) => required && typeof given[name] !== "string");
  if (missing) return invalid(exchange, `Missing argument: ${missing.name}`);
  const { returns = prompt.description ?? prompt.name } = prompt;
  const blocks = typeof returns === "string" ? [{ type: "text", text: returns }] : returns;
  const values = { ...Object.fromEntries(prompt.arguments?.map(({ name }) => [name, ""]) ?? []), ...given };
  const messages = blocks.map((block) => ({ role: "user", content: filled(block, values) }));
  return resultReply(exchange, served.complete({ messages }));
}

function readResource(exchange: Exchange, uri: unknown, offers: Offers, served: ServedRelease): Reply {
  if (typeof uri !== "string") return invalid(exchange, "uri must be a string");
  const found = resourceAt(uri, offers);
  if (!found) {
    const code = isModern(exchange.protocol) ? ERROR.invalidParams : ERROR.resourceNotFound;
    return errorReply(exchange, 200, { code, message: "Resource not found", data: { uri } });
  }
  const { mimeType, blob, text = `The contents of ${uri}` } = found;
  const contents = [{ uri, mimeType, ...(blob === undefined ? { text } : { blob }) }];
  return resultReply(exchange, served.complete({ contents, ...served.cacheHints }));
}

/** Matching backtracks, and no real URI is longer. */
const LONGEST_URI = 2000;

function resourceAt(uri: string, { resources, templates }: Offers): Omit<Offers["resources"][0], "uri"> | undefined {
  const resource = resources.find((candidate) => candidate.uri === uri);
  if (resource || uri.length > LONGEST_URI) return resource;
  for (const template of templates) {
    const parts = new UriTemplate(template.uriTemplate).match(uri);
    if (parts) return filled(template, parts);
  }
  return undefined;
}

/** Puts each value where a string has its name in braces. */
function filled<T>(pattern: T, values: JsonObject): T {
  const fill = (whole: string, name: string): string => {
    const value = Object.hasOwn(values, name) ? values[name] : whole;
    return typeof value === "string" ? value : JSON.stringify(value);
  };
  return JSON.parse(JSON.stringify(pattern), (_, value: unknown) =>
    typeof value === "string" ? value.replace(/\{([^{}]+)\}/g, fill) : value,
  );
}

function invalid(exchange: Exchange, message: string): Reply {
  return errorReply(exchange, 200, { code: ERROR.invalidParams, message });
}

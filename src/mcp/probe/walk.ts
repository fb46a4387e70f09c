import { LIMITS } from "../../base/limits.js";
import { LISTS, type ListName } from "../catalog/manifest.js";
import { findJsonProblem, findToolProblem } from "../catalog/tool.js";
import type { Client } from "../protocol/client.js";
import { ERROR } from "../protocol/errors.js";
import { failedResponse, type Response } from "../protocol/response.js";
import { CACHE_HINTS } from "../protocol/result-shapes.js";
import { isModern } from "../protocol/versions.js";
import type { JsonObject } from "../protocol/wire.js";
import type { ProbeContext } from "./context.js";

const REQUESTS = {
  tools: { method: "tools/list", field: "tools" },
  prompts: { method: "prompts/list", field: "prompts" },
  resources: { method: "resources/list", field: "resources" },
  templates: { method: "resources/templates/list", field: "resourceTemplates" },
} as const;

export type Walk = { items: JsonObject[]; ttlMs?: number | undefined; failed?: undefined } | { failed: Response };

/** Reads every page of one of the server's lists. A list that the server doesn't declare is empty. */
export async function walk(context: ProbeContext, client: Client, list: ListName): Promise<Walk> {
  if (!client.server?.capabilities[LISTS[list].capability]) return { items: [] };
  const { method, field } = REQUESTS[list];
  const fail = (...[outcome, detail, flaw]: Parameters<typeof failedResponse>): Walk => ({
    failed: failedResponse(outcome, `${method}: ${detail}`, flaw),
  });
  const isStateless = isModern(client.protocol!);
  const items: JsonObject[] = [];
  const cursors = new Set<string>();
  let params: JsonObject | undefined;
  let bytes = 0;
  let ttlMs: number | undefined;
  while (cursors.size < LIMITS.pages) {
    // Other requests have numbers for ids, so a server that mangles either type is found out.
    const response = await context.ask(client, method, params, { id: String(client.takeId()) });
    const page = response.result;
    // Many servers have resources but no handler for templates.
    if (list === "templates" && !params && response.error?.code === ERROR.methodNotFound) return { items };
    if (!page) return { failed: response };
    const listed = page[field];
    if (!Array.isArray(listed)) return fail("invalid_result", `the result has no "${field}" list`);
    bytes += response.bytes;
    if (bytes > LIMITS.listBytes) {
      return fail("bad_framing", `the list is larger than the limit of ${LIMITS.listBytes / 2 ** 20} MiB`, "oversized");
    }
    for (const item of listed) {
      // The lint holds each tool to its shape, once for each catalog.
      const flaw =
        list === "tools"
          ? findToolProblem(item)?.message
          : (context.refusalOf(client, list, item, method) ?? findJsonProblem(item)?.message);
      if (flaw) {
        if (list === "tools") context.note("invalid_tool", `item ${items.length + 1}: ${flaw}`, true);
        return fail("contract_mismatch", `item ${items.length + 1}: ${flaw}`);
      }
      items.push(item);
    }
    if (isStateless) {
      if (CACHE_HINTS(page)) {
        const message = `the result lacks a resultType, ttlMs or cacheScope that is valid in ${client.protocol}`;
        context.note("cache_hints_missing", message, true);
        return fail("invalid_result", message);
      }
      ttlMs = Math.max(ttlMs ?? 0, page.ttlMs as number);
    }
    if (page.nextCursor === null) {
      context.note("null_cursor", "nextCursor is null, so the official clients reject the list", true);
    }
    const refusal = context.refusalOf(client, "page", page, method);
    if (refusal) return fail("invalid_result", refusal);
    const cursor = page.nextCursor as string | undefined;
    if (cursor === undefined) return { items, ttlMs };
    if (cursors.has(cursor)) return fail("pagination_loop", `page ${cursors.size + 1} repeats an earlier cursor`);
    cursors.add(cursor);
    params = { cursor };
  }
  return fail("pagination_loop", `the list has not ended after ${LIMITS.pages} pages`);
}

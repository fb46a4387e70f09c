// Which fake a scenario runs on, from a shipped name, a definition or a real server's catalog.

import { readdirSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { Conduct } from "../../../fakes/definition.js";
import { type ServerDefinition, serverDefinition } from "../../../fakes/definition.js";
import { buildFakeTool, type FakeServer } from "../../../fakes/release.js";
import { FORBIDDEN_TOOL, pickSynthetic, withStandIns } from "../../../fakes/roles.js";
import type { Located } from "../../base/document.js";
import { memo } from "../../base/memo.js";
import { shippedPath } from "../../base/package-root.js";
import { InputError, type Place } from "../../base/problem.js";
import { inputExists, readSource } from "../../base/read.js";
import { didYouMean } from "../../base/suggest.js";
import { validate } from "../../base/validate.js";
import { parseCatalog } from "../../mcp/catalog/catalog-file.js";
import { parseData } from "../../mcp/catalog/json-file.js";
import { isObject } from "../../mcp/catalog/tool.js";
import { PROTOCOLS } from "../../mcp/protocol/versions.js";
import { catalogToDefinition } from "./catalog-server.js";
import { mustExist } from "./names.js";
import { refuseFailingTools } from "./tool-fit.js";

export const DEFAULT_FAKE = "support-desk";

export function shippedFakeNames(): string[] {
  return readdirSync(shippedPath("fakes/servers")).map((file) => basename(file, ".yaml"));
}

const shippedDefinition = memo(
  (name: string) =>
    validate(parseData(readSource(shippedPath("fakes/servers", `${name}.yaml`))), serverDefinition).value,
);

/** `name` is a shipped fake or a path, which is relative to the file that `place` is in. */
export function loadDefinition(name: string, place: Partial<Place>): ServerDefinition {
  const shipped = shippedFakeNames();
  if (shipped.includes(name)) return shippedDefinition(name);
  const path = resolve(dirname(place.file ?? "."), name);
  if (!inputExists(path)) {
    const next = `Give the path of a catalog, a manifest or a definition, or a shipped fake. ${didYouMean(name, shipped)}`;
    throw new InputError({ ...place, message: `there is no server "${name}"`, next });
  }
  const located = parseData(readSource(path));
  return isDefinition(located.value)
    ? checkDefinition(validate(located, serverDefinition))
    : catalogToDefinition(parseCatalog(located), path);
}

/** Of the files that can describe a server, only a definition has a name or a catalog's path at its top. */
export function isDefinition(value: unknown): boolean {
  return isObject(value) && ("name" in value || "catalog" in value);
}

/** Brings in the catalog that a definition points at, and checks the names that it uses. */
export function checkDefinition(
  { value, placeOf }: Located<ServerDefinition>,
  base?: () => ServerDefinition,
): ServerDefinition {
  if (value.tools && value.catalog !== undefined) {
    throw new InputError({
      ...placeOf(["catalog"]),
      message: "a server has both catalog and tools",
      next: "Keep one.",
    });
  }
  const inherited = value.tools
    ? {}
    : value.catalog === undefined
      ? base?.()
      : loadDefinition(value.catalog, placeOf(["catalog"]));
  if (!inherited)
    throw new InputError({ ...placeOf([]), message: "this server has no tools", next: 'Add "tools" or "catalog".' });
  const definition = { ...inherited, ...value };
  const names = definition.tools!.map(({ name }) => name);
  const seen = new Set<string>();
  for (const [index, tool] of (value.tools ?? []).entries()) {
    const place = placeOf(["tools", index]);
    if (seen.has(tool.name))
      throw new InputError({ ...place, message: `two tools are named "${tool.name}"`, next: "Rename one." });
    seen.add(tool.name);
    refuseFailingTools(buildFakeTool(tool), place);
  }
  if (value.synthetic !== undefined) mustExist("tool", value.synthetic, names, placeOf(["synthetic"]));
  const used = definition.tools!.flatMap(({ dependency }) => dependency ?? []);
  for (const name of Object.keys(value.dependencies ?? {}))
    mustExist("tool's dependency", name, used, placeOf(["dependencies", name]));
  return definition;
}

/** `conduct` is the config's. What a definition says of a dependency comes first, as a scenario may be about it. */
export function buildFakeServer(definition: ServerDefinition, latency: number, conduct: Conduct = {}): FakeServer {
  const tools = withStandIns(definition.tools!);
  return {
    name: definition.name ?? "fake",
    release: {
      version: definition.version ?? "1.0.0",
      instructions: definition.instructions,
      tools: tools.map((tool) => buildFakeTool(tool)),
    },
    offers: {
      prompts: definition.prompts ?? [],
      resources: definition.resources ?? [],
      templates: definition.templates ?? [],
    },
    synthetic: definition.synthetic ?? pickSynthetic(tools),
    forbidden: definition.forbidden ?? [FORBIDDEN_TOOL].filter((name) => !tools.some((tool) => tool.name === name)),
    dependencies: Object.fromEntries(
      tools.flatMap(({ dependency }) =>
        dependency === undefined ? [] : [[dependency, definition.dependencies?.[dependency] ?? {}]],
      ),
    ),
    dependencyTimeout: definition.dependency_timeout ?? conduct.dependency_timeout,
    dependencyErrors: definition.dependency_errors ?? conduct.dependency_errors ?? "raised",
    monitorCalls: conduct.monitor_calls ?? definition.monitor_calls ?? true,
    protocols: definition.protocols ?? PROTOCOLS,
    reply: definition.reply ?? "json",
    pages: definition.pages ?? 1,
    listChanged: definition.list_changed ?? true,
    ttl: definition.ttl ?? 0,
    replicas: definition.replicas ?? 1,
    latency: definition.latency ?? latency,
  };
}

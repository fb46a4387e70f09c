// A config that is missing or blank by accident would have the reference tested in its place, and pass.
import { type Dirent, existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { orNothing } from "../../base/attempt.js";
import type { Located } from "../../base/document.js";
import { LIMITS } from "../../base/limits.js";
import { shippedPath } from "../../base/package-root.js";
import { InputError } from "../../base/problem.js";
import { isObject } from "../../mcp/protocol/wire.js";

export const CONFIG_NAMES = ["firedrill.yaml", "firedrill.yml"];

const NOT_THE_USERS = new Set(["node_modules", ".git", ".venv", "venv", ".cache"]);

/** Keys that may have all their entries commented out: that switches no test off, and brings in nothing of ours. */
const MAY_BE_BLANK = new Map<string, unknown>(Object.entries({ metrics: {}, skip: [], unrelated: [] }));

/** Throws if the reference would be tested from `cwd`, while the repository has a config in another folder. */
export function refuseConfigElsewhere(options: { config?: string; rules?: string[] }, cwd = process.cwd()): void {
  if (options.config !== undefined || options.rules?.length || configIn(cwd)) return;
  const [here, ours] = [realpathSync(cwd), realpathSync(shippedPath())];
  if (here === ours) return;
  const ancestors = [here];
  for (let at = here; at !== dirname(at); at = dirname(at)) ancestors.push(dirname(at));
  const root = ancestors.find((folder) => existsSync(join(folder, ".git")));
  const above = root === undefined ? ancestors : ancestors.slice(0, ancestors.indexOf(root) + 1);
  const found = above.map(configIn).find(Boolean) ?? configBelow(root === undefined ? [here] : above, ours);
  if (found === undefined) return;
  const file = relative(here, found);
  throw new InputError({
    message: `there is no firedrill.yaml in this folder, but there is ${file}`,
    next: `Add --config ${file}, or run from its folder. To test the reference rules, add --config ${shippedPath("monitoring", "firedrill.yaml")}`,
  });
}

function configIn(folder: string): string | undefined {
  return CONFIG_NAMES.map((name) => join(folder, name)).find((file) => existsSync(file));
}

/** Shallow folders come first, so what a huge tree leaves unsearched is its depths. */
function configBelow(tops: string[], ours: string): string | undefined {
  const folders = new Set(tops);
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      if (CONFIG_NAMES.includes(entry.name)) return join(folder, entry.name);
      if (!entry.isDirectory() || NOT_THE_USERS.has(entry.name) || folders.size >= LIMITS.searchedFolders) continue;
      const inner = join(folder, entry.name);
      if (inner !== ours) folders.add(inner);
    }
  }
  return undefined;
}

function entriesOf(folder: string): Dirent[] {
  return orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** The config, with the keys that may be blank made empty. It refuses an empty file, and the schema any other blank. */
export function withHarmlessBlanksFilled(config: Located): Located {
  const { value, placeOf } = config;
  if (typeof value !== "object" || Array.isArray(value)) return config;
  const entries = Object.entries(value ?? {});
  if (entries.length === 0) {
    const next = "Name your `rules` in it, or delete it and run `mcp-firedrill init`.";
    throw new InputError({ ...placeOf([]), message: "this config is empty", next });
  }
  const top = filled(value) as Record<string, unknown>;
  return { ...config, value: top.servers ? { ...top, servers: mapValues(top.servers, filled) } : top };
}

const filled = (keys: unknown): unknown => mapValues(keys, (inner, key) => inner ?? MAY_BE_BLANK.get(key) ?? null);

/** Anything but a mapping stays as it is, for the schema to refuse. */
function mapValues(value: unknown, change: (inner: unknown, key: string) => unknown): unknown {
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, change(inner, key)]));
}

import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The path of a file that ships in this package, whether we run from source or from `dist`. */
export function shippedPath(...parts: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve("mcp-firedrill/package.json")), ...parts);
}

export function packageVersion(): string {
  return createRequire(import.meta.url)("mcp-firedrill/package.json").version;
}

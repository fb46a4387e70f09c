// Paths in prometheus.yml are Go's patterns: *, ? and [a-z], with no ** or braces, and * matches a leading dot.

import { readdirSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { isFolder, searched } from "../../base/read.js";

export function matchesName(pattern: string, name: string): boolean {
  const source = pattern.replace(/\[\^?(?:\w(?:-\w)?|\.)+\]|[^\w]/gu, (part) =>
    part === "*" ? ".*" : part === "?" ? "." : part.startsWith("[") && part.length > 1 ? part : literal(part),
  );
  return new RegExp(`^${source.replace(/(\w)-(\w)/g, (range, from, to) => (from > to ? "" : range))}$`, "su").test(
    name,
  );
}

const literal = (character: string): string => `\\u{${character.codePointAt(0)!.toString(16)}}`;

/** What a pattern matches, folders too. */
export function pathsMatching(pattern: string, folder: string): string[] {
  const parent = isAbsolute(pattern) ? dirname(pattern) : join(folder, dirname(pattern));
  return searched(() => {
    if (!isFolder(parent)) return [];
    return readdirSync(parent)
      .filter((name) => matchesName(basename(pattern), name))
      .sort()
      .map((name) => join(parent, name));
  });
}

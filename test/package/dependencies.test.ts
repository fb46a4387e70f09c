import { readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.js";

const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");
const { name, dependencies, peerDependencies } = JSON.parse(read("package.json"));
const IMPORT = /(?:\bfrom |\bimport[( ]|\brequire\(|import\.meta\.url\)\()"((?:@[\w-]+\/)?[\w-]+)["/]/g;

test("the package declares what it imports, and nothing else", () => {
  const sources = globSync("{src,fakes}/**/*.ts", { cwd: ROOT }).map((file) => read(file));
  const imported = sources.flatMap((text) => [...text.matchAll(IMPORT)].map(([, library]) => library));
  const theirs = Object.keys(
    JSON.parse(read("node_modules/@prometheus-io/lezer-promql/package.json")).peerDependencies,
  );
  const needed = new Set([...imported, ...theirs].filter((library) => library !== name));
  expect([...needed].sort()).toEqual(Object.keys({ ...dependencies, ...peerDependencies }).sort());
});

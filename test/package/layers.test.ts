import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { folderWith, ROOT } from "../support/cli.js";

const read = (file) => readFileSync(join(ROOT, file), "utf8");

/** The files that the linter refuses under this rule, in a project with our settings. */
function refused(rule, files) {
  const settings = Object.fromEntries(["biome.json", "layers.grit", ".gitignore"].map((file) => [file, read(file)]));
  const biome = join(ROOT, "node_modules/@biomejs/biome/bin/biome");
  const { status, stdout } = spawnSync(process.execPath, [biome, "lint", "--reporter=json", "--max-diagnostics=none"], {
    cwd: folderWith({ ...settings, ...files }),
    encoding: "utf8",
  });
  expect(status).toBe(1);
  const found = JSON.parse(stdout).diagnostics.filter(({ category }) => category === rule);
  return found.map(({ location }) => location.path.replaceAll("\\", "/")).sort();
}

test("an import that runs up fails lint, however it is written", () => {
  const up = {
    "src/base/value.ts": 'export { a } from "../prometheus/a.js";',
    "src/check/run/type.ts": 'import type { A } from "../../real/a.js";\nexport type B = A;',
    "src/check/run/dynamic.ts": 'await import("../../report/a.js");',
    "src/mcp/inline-type.ts": 'export type B = import("../model/a.js").A;',
    "src/model/to-fakes.ts": 'import "../../fakes/a.js";',
    "fakes/faults/to-setup.ts": 'import "../../src/setup/a.js";',
    "src/testing/to-cli.ts": 'import "../cli/a.js";',
    "src/production/to-fakes.ts": 'import "../../fakes/a.js";',
    "src/production/monitor/to-scenario.ts": 'import "../../setup/scenario/a.js";',
  };
  const down = {
    "src/cli/down.ts": 'import "../testing/a.js";\nawait import("../base/a.js");',
    "src/production/down.ts": 'import "../setup/config/a.js";',
    "src/mcp/probe/within.ts": 'import "../protocol/real/a.js";',
    "fakes/down.ts": 'import "../src/model/a.js";',
    "test/fakes/any.ts": 'import "../../src/cli/a.js";',
  };
  expect(refused("plugin", { ...up, ...down })).toEqual(Object.keys(up).sort());
});

test("so does a circle of files, even of types alone", () => {
  const circle = {
    "src/base/a.ts": 'import type { B } from "./b.js";\nexport type A = B[];',
    "src/base/b.ts": 'import type { A } from "./a.js";\nexport type B = { a: A };',
  };
  expect(refused("lint/suspicious/noImportCycles", circle)).toEqual(Object.keys(circle));
});

test("the linter's list has every folder", () => {
  const listed = JSON.parse(/\$layers = (\[.*?\])/s.exec(read("layers.grit"))[1]);
  const folders = globSync("*", { cwd: join(ROOT, "src"), onlyFiles: false }).map((name) => name.replace("/", ""));
  expect(listed.sort()).toEqual([...folders, "fakes"].sort());
});

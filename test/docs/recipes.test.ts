import { readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.js";

const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");
const page = read("docs/guides/clients.md");

test("the manual's recipes are the files that are tested", () => {
  const linked = [...page.split("\n## Recipes\n")[1].matchAll(/agents\/([\w.-]+)\)/g)].map(([, name]) => name);
  expect(linked.sort()).toEqual(globSync("*.{js,py}", { cwd: join(ROOT, "examples/agents") }).sort());
  const [, name, text] = /agents\/([\w.-]+)\)[^\n]*\n\n```js\n(.*?)```/s.exec(page);
  expect(text).toBe(read("examples/agents", name));
});

test("the manual names the versions that are tested", () => {
  const { dependencies } = JSON.parse(read("examples/agents/package.json"));
  const [, python] = / mcp=(\S+)/.exec(read(".ci/install-tools"));
  for (const [name, version] of [...Object.entries(dependencies), ["mcp", python]])
    expect(page).toContain(`\`${name}\` ${version}`);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { firedrill, ROOT } from "../support/cli.js";

const read = (file) => readFileSync(join(ROOT, file), "utf8");
const block = (language) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s").exec(read("README.md"))[1];

test("the README shows the shipped scenario and what running it prints", async () => {
  expect(block("yaml")).toBe(read("scenarios/auth/expired-credentials.yaml"));
  const [, command, output] = /^\$ npx --no mcp-firedrill (.*?)\n(.+)/s.exec(block("text"));
  expect((await firedrill(command.split(" "))).stdout).toContain(output);
});

test("--version is the package's", async () => {
  expect((await firedrill(["--version"])).stdout.trim()).toBe(JSON.parse(read("package.json")).version);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { firedrill, ROOT } from "../support/cli.js";

const read = (file) => readFileSync(join(ROOT, file), "utf8");

test("the scenario in the concepts is the shipped one", () => {
  expect(read("docs/concepts.md")).toContain(`\`\`\`yaml\n${read("scenarios/auth/expired-credentials.yaml")}\`\`\``);
});

test("--version is the package's", async () => {
  expect((await firedrill(["--version"])).stdout.trim()).toBe(JSON.parse(read("package.json")).version);
});

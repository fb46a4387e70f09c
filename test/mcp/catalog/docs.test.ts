import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { invariantsOf } from "../../../src/mcp/catalog/invariants/check.js";
import { parseManifest } from "../../../src/mcp/catalog/manifest-file.js";
import { audit } from "../../../src/mcp/convergence/audit.js";
import { evidenceIn } from "../../../src/mcp/convergence/evidence.js";
import { ROOT } from "../../support/cli.js";

const page = (name) => readFileSync(join(ROOT, "docs/guides", name), "utf8");
const block = (name, language) => page(name).split(`\`\`\`${language}\n`)[1].split("```")[0];

test("the manual's manifest and evidence are read as it says", () => {
  const { tools } = parseManifest({ file: "contracts.md", text: block("contracts.md", "yaml") });
  expect(tools.map((entry) => entry.class)).toEqual(["required", "optional", "forbidden"]);
  expect(audit(evidenceIn(JSON.parse(block("convergence.md", "json")))).verdict).toBe("converged");
});

test("the manual lists every invariant", () => {
  for (const { name } of invariantsOf({ exact: true })) expect(page("canonicalization.md")).toContain(`| \`${name}\` `);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { diffCatalogs } from "../../../src/mcp/catalog/diff.js";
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

test("the manual gives the kinds that diff reports, with their severities", () => {
  const lines = page("contracts.md").split("### JSON")[1].replaceAll("\n  ", " ").split("\n");
  const tool = (x, more) => ({ name: "a", inputSchema: { type: "object", properties: { x }, ...more } });
  const pairs = [
    [tool({ type: "integer" }), tool({ type: "number" })],
    [tool({ enum: [1] }), tool({ enum: [1, 3] })],
    [tool({ maxLength: 1 }), tool({ maxLength: 2 })],
    [tool({}, { required: ["x"] }), tool({})],
    [tool({}, { additionalProperties: false }), tool({})],
    [tool({}), tool({}, { properties: {} })],
    [tool({ default: 1, title: "A", description: "A" }), tool({})],
    [tool({}), { ...tool({}), outputSchema: { type: "object" } }],
    [tool({}), { ...tool({}), name: "b" }],
  ];
  const changes = pairs.flatMap(([a, b]) => [...diffCatalogs([a], [b]), ...diffCatalogs([b], [a])]);
  expect(new Set(changes.map(({ kind }) => kind)).size).toBe(18);
  for (const { kind, severity } of changes)
    expect(
      lines.find((line) => line.includes(`\`${kind}\``)),
      kind,
    ).toMatch(new RegExp(`^- \`${severity}\``));
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { program } from "../../../src/cli/program.js";
import { parseConfig } from "../../../src/setup/config/load.js";
import { shippedScenarioNames } from "../../../src/setup/scenario/library.js";
import { ROOT } from "../../support/cli.js";

const guide = readFileSync(join(ROOT, "docs/guides/drills.md"), "utf8");
const blocks = (language) =>
  [...guide.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, text]) => text);

test("the commands of the guide and its examples name real scenarios and options", () => {
  const examples = ["compose.yaml", "kubernetes.yaml"].map((name) =>
    readFileSync(join(ROOT, "examples/drill", name), "utf8"),
  );
  const documents = examples.flatMap((text) => parseAllDocuments(text).map((document) => document.toJS()));
  const commands = [
    ...documents
      .map((one) => one.services?.drill.command ?? one.spec?.template?.spec.containers[0].args)
      .filter(Boolean),
    ...blocks("sh")
      .filter((text) => text.startsWith("mcp-firedrill"))
      .map((text) => text.split(/[\s\\]+/).slice(1)),
  ];
  expect(commands).toHaveLength(6);
  const known = program.commands.find((one) => one.name() === "drill").options.map(({ long }) => long);
  for (const [, scenario, ...words] of commands) {
    expect(shippedScenarioNames()).toContain(scenario);
    for (const word of words.filter((one) => /^--\w/.test(one))) expect(known).toContain(word.split("=")[0]);
  }
});

test("the guide's config loads", () => {
  const text = blocks("yaml").find((one) => one.startsWith("drill:"));
  expect(parseConfig({ file: "firedrill.yaml", text }).drill).toMatchObject({ listen: "8080", silence: true });
});

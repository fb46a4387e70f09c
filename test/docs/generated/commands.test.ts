import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { EXIT } from "../../../src/cli/output.js";
import { program } from "../../../src/cli/program.js";
import { ROOT } from "../../support/cli.js";
import { bullets, expectPage } from "./page.js";

const EXITS = {
  pass: "The result is `pass`, or the command did its job.",
  fail: "The result is `fail`.",
  badInput: "The input or the usage is bad.",
  unknown: "The result is `unknown`, or mcp-firedrill crashed.",
};

const VARIABLES = [
  "`FIREDRILL_CACHE`, `XDG_CACHE_HOME`: where the [cache](../guides/cache.md) is kept.",
  "`FIREDRILL_PROMETHEUS_IMAGE`, `FIREDRILL_ALERTMANAGER_IMAGE`, `TESTCONTAINERS_RYUK_DISABLED`: " +
    "the [live backend's](../guides/live.md) containers.",
  "`GITHUB_ACTIONS`, `GITHUB_WORKSPACE`: turn on GitHub annotations, and give the root of their paths.",
  "`OTEL_EXPORTER_OTLP_HEADERS`, `OTEL_SERVICE_NAME`, `OTEL_RESOURCE_ATTRIBUTES`: apply to `--traces`.",
  "`NODE_EXTRA_CA_CERTS`: a private certificate authority to trust.",
  "`NO_COLOR`: turns colour off.",
];

function linesOf(command, path = []) {
  if (command.commands.length > 0) return command.commands.flatMap((one) => linesOf(one, [...path, one.name()]));
  return `\`${path.join(" ")}\`: ${command.description()}.`;
}

test("commands.md is current", async () => {
  await expectPage("commands.md", [
    "# Commands",
    "`mcp-firedrill COMMAND --help` lists a command's arguments and options.",
    bullets(linesOf(program)),
    "## Exit codes",
    bullets(Object.entries(EXIT).map(([name, code]) => `${code}: ${EXITS[name]}`)),
    "Where a command gives a code a narrower meaning, its `--help` says so.",
    "## Environment variables",
    bullets(VARIABLES),
  ]);
});

test("it explains every exit code, and names each variable of ours that the code reads", () => {
  expect(Object.keys(EXITS)).toEqual(Object.keys(EXIT));
  const sources = globSync("src/**/*.ts", { cwd: ROOT, absolute: true }).map((file) => readFileSync(file, "utf8"));
  const lines = sources.flatMap((text) => text.split("\n")).filter((line) => line.includes("process.env"));
  const read = lines.join("\n").match(/\b(FIREDRILL|GITHUB)_[A-Z_]+/g);
  expect(read).toContain("FIREDRILL_CACHE");
  expect(read.filter((name) => !VARIABLES.join().includes(`\`${name}\``))).toEqual([]);
});

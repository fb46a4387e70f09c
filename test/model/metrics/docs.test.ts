import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { OTEL } from "../../../src/model/metrics/otel.js";
import { REFERENCE } from "../../../src/model/metrics/reference.js";
import { ROOT } from "../../support/cli.js";
import { configOf } from "./recordings.js";

const page = readFileSync(join(ROOT, "docs/guides/metrics.md"), "utf8").replace(/ +\|/g, " |");

test("the manual lists each shipped family as it is declared", () => {
  const rows = [...REFERENCE, ...OTEL].map(
    ({ exporter, name, labels, help }) => `| ${exporter} | \`${name}\` | ${Object.keys(labels).join(", ")} | ${help} |`,
  );
  expect(page.split("\n").filter((line) => /^\| (server|monitor|agent) \|/.test(line))).toEqual(rows);
});

test("the manual's declarations load", () => {
  expect(configOf(/```yaml\n(.*?)```/s.exec(page)[1]).metrics.families).toHaveLength(7);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { OTEL } from "../../../src/model/metrics/otel.js";
import { REFERENCE } from "../../../src/model/metrics/reference.js";
import { ROOT } from "../../support/cli.js";
import { configOf } from "./recordings.js";

const page = readFileSync(join(ROOT, "docs/guides/metrics.md"), "utf8");

test("the manual lists each shipped family as it is declared", () => {
  const lists = [REFERENCE, OTEL].flatMap((profile) =>
    [...new Set(profile.map(({ exporter }) => exporter))].map((from) => {
      const items = profile
        .filter(({ exporter }) => exporter === from)
        .map(({ name, labels, help }) => `- \`${name}\` (${Object.keys(labels).join(", ")}): ${help}\n`);
      return `From the ${from}:\n\n${items.join("")}`;
    }),
  );
  expect(page.replaceAll("\n  ", " ").match(/^From the \w+:\n\n(- .*\n)+/gm)).toEqual(lists);
});

test("the manual's declarations load", () => {
  expect(configOf(/```yaml\n(.*?)```/s.exec(page)[1]).metrics.families).toHaveLength(7);
});

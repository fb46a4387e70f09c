// docs/reference/library.md is made from the faults and scenarios themselves. After changing one, run `npm run docs`.
import { basename, dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { FAULTS } from "../../fakes/faults/all.js";
import { referenceConfig } from "../../src/setup/config/load.js";
import { isControl, loadScenarios } from "../../src/setup/scenario/library.js";
import { CHANGE_KINDS } from "../../src/setup/scenario/schema.js";
import { ROOT } from "../support/cli.js";

const code = (text) => `\`${text === "" ? '""' : text}\``;

function table(head, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [head, head.map(() => "---"), ...rows].map(line).join("\n");
}

function scenarioRow(scenario, pins) {
  const { name, file, value } = scenario;
  const changes = value.changes.map((entry) => CHANGE_KINDS.find((kind) => entry[kind] !== undefined));
  const causes = new Set([...value.faults.map(({ fault }) => code(fault)), ...changes]);
  const told = value.expect.flatMap((entry) =>
    entry === "heartbeat"
      ? entry
      : ["page", "ticket"].flatMap((urgency) => (entry[urgency] ? `${urgency} ${entry[urgency]}` : [])),
  );
  const verdicts = value.expect.flatMap(({ verdict }) => (verdict ? `verdict ${verdict}` : []));
  const alert = pins[name] ? `[${pins[name]}](../../monitoring/runbooks/${pins[name]}.md)` : "";
  const link = `[${name}](../../${relative(ROOT, file).replaceAll("\\", "/")})`;
  const expected = [...(isControl(scenario) ? ["quiet"] : told), ...verdicts];
  return [link, value.about, value.tags.join(", "), [...causes].join(", "), expected.join(", "), alert];
}

function optionsOf({ options }) {
  const { properties } = z.toJSONSchema(options, { io: "input" });
  return Object.entries(properties).map(([name, { description, enum: choices, default: usual }]) =>
    [
      `${code(name)}: ${description}`,
      choices && `One of ${choices.map(code).join(", ")}.`,
      usual !== undefined && `Default ${code(usual)}.`,
    ]
      .filter(Boolean)
      .join(" "),
  );
}

test("the reference page is current", async () => {
  const scenarios = loadScenarios([]);
  const { alerts } = referenceConfig();
  const familyOf = ({ file }) => basename(dirname(file));
  const families = [...new Set(scenarios.map(familyOf))].flatMap((family) => [
    `### ${family}`,
    table(
      ["Scenario", "What happens", "Tags", "Faults and changes", "Expects", "Reference alert"],
      scenarios.filter((one) => familyOf(one) === family).map((one) => scenarioRow(one, alerts)),
    ),
  ]);
  const faults = [...FAULTS.values()].map((fault) => [
    code(fault.name),
    fault.traits ? "any" : fault.layer,
    fault.about,
    optionsOf(fault).join("<br>"),
  ]);
  const page = [
    "# The library",
    `${scenarios.length} scenarios, ${scenarios.filter(isControl).length} of them controls, and ${FAULTS.size} faults. ` +
      "`mcp-firedrill list` and `list --faults` print them. `npm run docs` generates this page from their definitions.",
    "## Scenarios",
    "Run one with `mcp-firedrill run NAME`. They bind no alert's name, labels or panel: the last column is what catches each in the " +
      "[reference monitoring](monitoring.md). One that needs a certain tool brings its own server. " +
      "[Tags](../guides/scenarios.md#tags) say what else it needs, and which groups it is in.",
    ...families,
    "## Faults",
    "Every fault also takes the [common keys](../guides/scenarios.md#faults). A fault sees only the exchange, so it works before a real server too.",
    table(["Fault", "Layer", "On the wire", "Options"], faults),
  ];
  await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot(join(ROOT, "docs/reference/library.md"));
});

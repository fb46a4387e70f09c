import { relative } from "node:path";
import { test } from "vitest";
import { FAULTS } from "../../../fakes/faults/all.js";
import { groupBy } from "../../../src/base/memo.js";
import { asCode, describeKey, keysOf, writtenSchema } from "../../../src/base/schema-keys.js";
import { LAYERS } from "../../../src/model/recording.js";
import { isControl, loadScenarios, scenarioFamily } from "../../../src/setup/scenario/library.js";
import { ROOT } from "../../support/cli.js";
import { bullets, expectPage } from "./page.js";

const links = (scenarios) =>
  scenarios.map(({ name, file }) => `[${name}](../../${relative(ROOT, file).replaceAll("\\", "/")})`).join(",\n");

function groupLines([group, scenarios]) {
  const controls = group === "controls" ? [] : scenarios.filter(isControl);
  const others = scenarios.filter((one) => !controls.includes(one));
  return `**${group}**:\n${links(others)}.${controls.length > 0 ? `\nControls:\n${links(controls)}.` : ""}`;
}

function faultLines({ name, about, options }) {
  const lines = keysOf(writtenSchema(options)).map((key) => `\n  - ${asCode(key.name)}: ${describeKey(key)}`);
  return `**${asCode(name)}**: ${about}${lines.join("")}`;
}

test("library.md is current", async () => {
  const scenarios = loadScenarios([]);
  const faults = groupBy([...FAULTS.values()], ({ layer, traits }) => (traits ? "any" : layer));
  await expectPage("library.md", [
    "# The library",
    `mcp-firedrill ships ${scenarios.length} scenarios and ${FAULTS.size} faults. ` +
      `Of the scenarios, ${scenarios.filter(isControl).length} are controls.`,
    "## Scenarios",
    "`mcp-firedrill list` says what happens in each scenario, and `mcp-firedrill run NAME` plays one. " +
      "Each link below opens the scenario's file, with its tags, faults, changes and expectations.",
    "No scenario names an alert, a label or a panel, so each can run against your rules. " +
      "A scenario that needs a certain tool brings its own fake. " +
      "[monitoring/firedrill.yaml](../../monitoring/firedrill.yaml) names the reference alert that catches each one.",
    ...[...groupBy(scenarios, scenarioFamily)].map(groupLines),
    "## Faults",
    "Each fault's own options are listed below it, and `mcp-firedrill list --faults NAME` prints them. " +
      "Every fault also takes the [common keys](keys.md), such as `at`, `for` and `share`. " +
      "A fault sees only requests and replies, so it also works in front of a real server.",
    ...[...LAYERS, "any"]
      .filter((layer) => faults.has(layer))
      .flatMap((layer) => [
        layer === "any" ? "### At any layer" : `### At the ${layer} layer`,
        bullets(faults.get(layer).map(faultLines)),
      ]),
  ]);
});

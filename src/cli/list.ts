import { styleText } from "node:util";
import { FAULTS } from "../../fakes/faults/all.js";
import { printable } from "../base/printable.js";
import { groupBy } from "../prometheus/promql/memo.js";
import { isControl, loadScenarios, scenarioFamily } from "../setup/scenario/library.js";
import { printJson } from "./output.js";

interface Entry {
  name: string;
  about: string;
}

export default function list(selectors: string[], options: { faults?: boolean; json?: boolean }): void {
  if (options.faults) {
    const faults = [...FAULTS.values()].map(({ name, about, layer }) => ({ name, about, layer }));
    if (options.json) printJson({ faults });
    else printGroups(groupBy(faults, ({ layer }) => `${layer} layer`));
    return;
  }
  const scenarios = loadScenarios(selectors).map((scenario) => ({
    name: scenario.name,
    about: scenario.value.about,
    control: isControl(scenario),
    family: scenarioFamily(scenario),
    tags: scenario.value.tags,
  }));
  if (options.json) {
    printJson({ scenarios });
    return;
  }
  printGroups(groupBy(scenarios, ({ family }) => family));
  const controls = scenarios.filter(({ control }) => control).length;
  console.log(`\n${scenarios.length} in all, ${controls} of them controls. Run one with: mcp-firedrill run NAME`);
}

function printGroups(groups: Map<string, Entry[]>): void {
  const width = Math.max(...[...groups.values()].flat().map(({ name }) => name.length));
  const line = ({ name, about }: Entry): string =>
    printable(`  ${name.padEnd(width)}  ${about.replace(/\s+/g, " ")}`.trimEnd());
  const sections = [...groups].map(([title, entries]) =>
    [styleText("bold", printable(title)), ...entries.map(line)].join("\n"),
  );
  console.log(sections.join("\n\n"));
}

import { existsSync } from "node:fs";
import { styleText } from "node:util";
import { FAULTS } from "../../fakes/faults/all.js";
import type { Fault } from "../../fakes/faults/fault.js";
import { parseYaml } from "../base/document.js";
import { groupBy } from "../base/memo.js";
import { printable } from "../base/printable.js";
import { InputError } from "../base/problem.js";
import { readSource } from "../base/read.js";
import { describeKey, keysOf, writtenSchema } from "../base/schema-keys.js";
import { didYouMean } from "../base/suggest.js";
import { CONFIG_NAMES } from "../setup/config/find.js";
import { isControl, loadScenarios, scenarioFamily } from "../setup/scenario/library.js";
import { printJson } from "./output.js";

interface Entry {
  name: string;
  about: string;
  /** Lines to print below it. */
  details: string[];
}

interface Sections {
  drill?: unknown;
  servers?: Record<string, Sections | null>;
}

export default async function list(
  selectors: string[],
  options: { faults?: boolean; json?: boolean; config?: string; server?: string },
): Promise<void> {
  if (options.faults) {
    listFaults(selectors, options.json);
    return;
  }
  const file = options.config ?? CONFIG_NAMES.find((name) => existsSync(name));
  const written = file === undefined ? undefined : (parseYaml(readSource(file)).value as Sections | null);
  const servers = Object.values(written?.servers ?? {});
  const hasDrill = [written, ...servers].some((one) => one?.drill);
  const needsServer = hasDrill && servers.length > 1 && options.server === undefined;
  const obstaclesTo =
    file !== undefined && (hasDrill || options.server !== undefined) && !needsServer
      ? (await import("./drillable.js")).drillObstacles(file, options.server)
      : undefined;
  const drillOf = (obstacles: string[] | undefined) => obstacles && { possible: obstacles.length === 0, obstacles };
  const scenarios = loadScenarios(selectors).map((scenario) => ({
    name: scenario.name,
    about: scenario.value.about,
    control: isControl(scenario),
    family: scenarioFamily(scenario),
    tags: scenario.value.tags,
    drill: drillOf(obstaclesTo?.(scenario)),
  }));
  if (options.json) {
    printJson({ scenarios });
    return;
  }
  const entries = scenarios.map((one) => ({
    ...one,
    details: one.drill?.obstacles.map((why) => `No drill: ${why}`) ?? [],
  }));
  printGroups(groupBy(entries, ({ family }) => family));
  const controls = scenarios.filter(({ control }) => control).length;
  console.log(`\n${scenarios.length} in all, ${controls} of them controls. Run one with: mcp-firedrill run NAME`);
  const drillable = scenarios.filter(({ drill }) => drill?.possible).length;
  if (obstaclesTo) console.log(`${drillable} can be drilled on this set-up, with: mcp-firedrill drill NAME`);
  if (needsServer) console.log("To see which can be drilled, name one of the config's servers with --server.");
}

/** Only the faults that are named show their options, so that the whole list has one line for each. */
function listFaults(names: string[], json = false): void {
  const chosen = names.map(faultNamed);
  const faults = (chosen.length > 0 ? chosen : [...FAULTS.values()]).map(({ name, about, layer, traits, options }) => ({
    name,
    about,
    layer: traits ? "any" : layer,
    options: keysOf(writtenSchema(options)),
  }));
  if (json) {
    printJson({ faults });
    return;
  }
  const entries = faults.map(({ options, ...fault }) => ({
    ...fault,
    details: chosen.length > 0 ? options.map((key) => `${key.name}: ${describeKey(key)}`) : [],
  }));
  printGroups(groupBy(entries, ({ layer }) => `${layer} layer`));
  if (chosen.length === 0) console.log("\nSee a fault's options with: mcp-firedrill list --faults NAME");
}

function faultNamed(name: string): Fault {
  const fault = FAULTS.get(name);
  if (fault) return fault;
  throw new InputError({ message: `there is no fault named "${name}"`, next: didYouMean(name, FAULTS.keys()) });
}

function printGroups(groups: Map<string, Entry[]>): void {
  const width = Math.max(...[...groups.values()].flat().map(({ name }) => name.length));
  const row = (name: string, text: string): string =>
    printable(`  ${name.padEnd(width)}  ${text.replace(/\s+/g, " ")}`.trimEnd());
  const line = ({ name, about, details }: Entry): string =>
    [row(name, about), ...details.map((text) => row("", text))].join("\n");
  const sections = [...groups].map(([title, entries]) =>
    [styleText("bold", printable(title)), ...entries.map(line)].join("\n"),
  );
  console.log(sections.join("\n\n"));
}

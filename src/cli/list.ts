import { existsSync } from "node:fs";
import { styleText } from "node:util";
import { FAULTS } from "../../fakes/faults/all.js";
import { parseYaml } from "../base/document.js";
import { printable } from "../base/printable.js";
import { readSource } from "../base/read.js";
import { groupBy } from "../prometheus/promql/memo.js";
import { CONFIG_NAMES } from "../setup/config/find.js";
import { isControl, loadScenarios, scenarioFamily } from "../setup/scenario/library.js";
import { printJson } from "./output.js";

interface Entry {
  name: string;
  about: string;
  drill?: { possible: boolean; obstacles: string[] } | undefined;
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
    const faults = [...FAULTS.values()].map(({ name, about, layer, traits }) => ({
      name,
      about,
      layer: traits ? "any" : layer,
    }));
    if (options.json) printJson({ faults });
    else printGroups(groupBy(faults, ({ layer }) => `${layer} layer`));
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
  const drillOf = (obstacles: string[] | undefined): Entry["drill"] =>
    obstacles && { possible: obstacles.length === 0, obstacles };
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
  printGroups(groupBy(scenarios, ({ family }) => family));
  const controls = scenarios.filter(({ control }) => control).length;
  console.log(`\n${scenarios.length} in all, ${controls} of them controls. Run one with: mcp-firedrill run NAME`);
  const drillable = scenarios.filter(({ drill }) => drill?.possible).length;
  if (obstaclesTo) console.log(`${drillable} can be drilled on this set-up, with: mcp-firedrill drill NAME`);
  if (needsServer) console.log("To see which can be drilled, name one of the config's servers with --server.");
}

function printGroups(groups: Map<string, Entry[]>): void {
  const width = Math.max(...[...groups.values()].flat().map(({ name }) => name.length));
  const row = (name: string, text: string): string =>
    printable(`  ${name.padEnd(width)}  ${text.replace(/\s+/g, " ")}`.trimEnd());
  const line = ({ name, about, drill }: Entry): string =>
    [row(name, about), ...(drill?.obstacles ?? []).map((why) => row("", `No drill: ${why}`))].join("\n");
  const sections = [...groups].map(([title, entries]) =>
    [styleText("bold", printable(title)), ...entries.map(line)].join("\n"),
  );
  console.log(sections.join("\n\n"));
}

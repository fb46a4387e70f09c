import { basename, dirname, extname, join, resolve, sep } from "node:path";
import { globSync } from "tinyglobby";
import type { CustomFault } from "../../../fakes/custom/fault.js";
import { type Located, parseYaml } from "../../base/document.js";
import { memo } from "../../base/memo.js";
import { shippedPath } from "../../base/package-root.js";
import { InputError, type Problem } from "../../base/problem.js";
import { inputExists, isFolder, readSource, searched } from "../../base/read.js";
import { didYouMean } from "../../base/suggest.js";
import { validate } from "../../base/validate.js";
import { type ScenarioFile, scenarioFile } from "./schema.js";

export interface Scenario extends Located<ScenarioFile> {
  name: string;
  file: string;
  /** The faults that a scenario in code brings with it, by their place in `faults`. */
  customFaults?: (CustomFault | undefined)[];
}

function yamlFilesIn(folder: string): string[] {
  return searched(() =>
    globSync("**/*.{yaml,yml}", { cwd: folder, ignore: "**/node_modules/**" })
      .sort()
      .map((file) => join(folder, file)),
  );
}

function nameOfFile(file: string): string {
  return basename(file, extname(file));
}

/** A shipped scenario's file is named after it, so one can be found without reading the others. */
const shippedFiles = memo<void, ReadonlyMap<string, string>>(
  () => new Map(yamlFilesIn(shippedPath("scenarios")).map((file) => [nameOfFile(file), file])),
);

export function shippedScenarioNames(): string[] {
  return [...shippedFiles().keys()];
}

export function isShipped(file: string): boolean {
  return resolve(file).startsWith(shippedPath("scenarios") + sep);
}

/** The folder that it stands in. */
export function scenarioFamily({ file }: Scenario): string {
  return basename(dirname(resolve(file)));
}

/** Whether nobody may be told. */
export function isControl({ value }: Scenario): boolean {
  return value.expect.includes("quiet");
}

export function parseScenario(located: Located, file: string): Scenario {
  const checked = validate(located, scenarioFile);
  return { ...checked, file, name: checked.value.name ?? nameOfFile(file) };
}

/** Each selector is a shipped scenario's name, a file or a folder. None means the shipped library. */
export function loadScenarios(selectors: string[]): Scenario[] {
  const shipped = shippedFiles();
  const files =
    selectors.length === 0 ? [...shipped.values()] : selectors.flatMap((selector) => filesOf(selector, shipped));
  const scenarios = new Map<string, Scenario>();
  const problems: Problem[] = [];
  for (const file of new Map(files.map((path) => [resolve(path), path])).values()) {
    try {
      const scenario = parseScenario(parseYaml(readSource(file)), file);
      const other = scenarios.get(scenario.name);
      if (other) {
        const message = `the name "${scenario.name}" is taken by ${other.file}`;
        problems.push({ ...scenario.placeOf(["name"]), message, next: "Rename one of the two." });
      }
      scenarios.set(scenario.name, scenario);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(...error.problems);
    }
  }
  if (problems.length > 0) throw new InputError(problems);
  return [...scenarios.values()];
}

function filesOf(selector: string, shipped: ReadonlyMap<string, string>): string[] {
  const named = shipped.get(selector);
  if (named) return [named];
  if (!inputExists(selector)) {
    throw new InputError({
      message: `"${selector}" is neither a shipped scenario nor a file or folder`,
      next: didYouMean(selector, shipped.keys()),
    });
  }
  const files = isFolder(selector) ? yamlFilesIn(selector) : [selector];
  if (files.length > 0) return files;
  throw new InputError({
    file: selector,
    message: "this folder holds no scenario",
    next: "Scenarios end in .yaml or .yml.",
  });
}

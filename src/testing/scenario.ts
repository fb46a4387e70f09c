import { z } from "zod";
import { type CustomFault, checkedFault } from "../../fakes/custom/fault.js";
import type { ShippedFault } from "../../fakes/faults/all.js";
import type { Located } from "../base/document.js";
import { InputError } from "../base/problem.js";
import { loadScenarios, parseScenario, type Scenario } from "../setup/scenario/library.js";
import type { faultEntry, scenarioFile } from "../setup/scenario/schema.js";

type WithOptions<Each> = Each extends { name: infer Name; shape: infer Shape extends z.ZodRawShape }
  ? { fault: Name } & (keyof Shape extends never ? unknown : z.input<z.ZodObject<Shape>>)
  : never;

/** A shipped fault by name, with its own options, or one of your own: in code, or by the path of its module. */
export type FaultChoice =
  | WithOptions<ShippedFault>
  | { fault: CustomFault | `${string}${"." | "/"}${string}`; with?: Record<string, unknown> | undefined };

/** Which exchanges a fault meets, and whether it comes and goes. */
export type FaultScope = Omit<z.input<typeof faultEntry>, "fault" | "at">;

/** What a scenario's file holds. */
export interface ScenarioDefinition extends Omit<z.input<typeof scenarioFile>, "name" | "faults" | "format"> {
  name: string;
  faults?: (FaultChoice & FaultScope & Pick<z.input<typeof faultEntry>, "at">)[];
}

/** A shipped scenario's name, a file, a folder, or a scenario in code. */
export type ScenarioSelector = string | ScenarioDefinition;

/**
 * Checks a scenario's form at once, so that an error points at the line that defines it. A scenario with a fault written in
 * code is recorded in the test's thread. `Date` and the timers are then virtual for the fault, and unchanged for other code.
 */
export function defineScenario(definition: ScenarioDefinition): ScenarioDefinition {
  scenarioInCode(definition);
  return definition;
}

/** It has no lines, so a place in it reads `<name>.faults[0].tool`. Its paths are relative to the current folder. */
export function scenarioInCode(definition: ScenarioDefinition): Scenario {
  const file = `<${String(definition.name).replace(/[/\\]/g, " ")}>`;
  const placeOf: Located["placeOf"] = (path) => ({
    file: [file, z.core.toDotPath([...path])].filter(Boolean).join("."),
  });
  const entries = definition.faults ?? [];
  const customFaults = entries.map(({ fault }, index) =>
    typeof fault === "object" ? checkedFault(fault, placeOf(["faults", index, "fault"])) : undefined,
  );
  const faults = entries.map((entry, index) => ({ ...entry, fault: customFaults[index]?.name ?? entry.fault }));
  return { ...parseScenario({ value: { ...definition, faults }, placeOf }, file), customFaults };
}

/** An empty list, as a filter may leave, is refused. */
export function selectScenarios(selectors: ScenarioSelector[]): Scenario[] {
  if (selectors.length === 0)
    throw new InputError({ message: "no scenario was selected", next: "Name some, or leave out `scenarios`." });
  const named = selectors.filter((selector) => typeof selector === "string");
  const all = [
    ...(named.length > 0 ? loadScenarios(named) : []),
    ...selectors.filter((selector) => typeof selector !== "string").map(scenarioInCode),
  ];
  const twice = all.find(({ name }, index) => all.findIndex((other) => other.name === name) < index);
  if (twice) throw new InputError({ message: `two scenarios are named "${twice.name}"`, next: "Rename one." });
  return all;
}

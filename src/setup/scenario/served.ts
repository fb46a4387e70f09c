import { statSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../../base/problem.js";
import { readSource } from "../../base/read.js";
import { parseData } from "../../mcp/catalog/json-file.js";
import { isObject } from "../../mcp/catalog/tool.js";
import { loadScenarios, parseScenario, type Scenario } from "./library.js";
import { shippedFakeNames } from "./server.js";

/** The one scenario that a selector names. A fake, a catalog or a manifest stands for a healthy scenario on it. */
export function servedScenario(selector: string): Scenario {
  const isFake = shippedFakeNames().includes(selector);
  if (isFake || isServerFile(selector)) {
    const value = { server: isFake ? selector : resolve(selector), expect: ["quiet"] };
    return parseScenario({ value, placeOf: () => ({ file: selector }) }, selector);
  }
  const [scenario, other] = loadScenarios([selector]);
  if (other)
    throw new InputError({ file: selector, message: "this folder holds several scenarios", next: "Name one file." });
  return scenario!;
}

function isServerFile(path: string): boolean {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const { value } = parseData(readSource(path));
  return !isObject(value) || ["tools", "catalog", "result"].some((key) => key in value);
}

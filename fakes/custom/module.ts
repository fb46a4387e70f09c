// A fault that a scenario names by the path of its module.
import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { InputError, type Place } from "../../src/base/problem.js";
import { READS } from "../../src/base/read.js";
import { didYouMean } from "../../src/base/suggest.js";
import { type CustomFault, checkedFault } from "./fault.js";
import { messageOf, whereThrown } from "./fault-error.js";

/** A path, perhaps with `#` and the name of an export. No shipped fault's name has a dot or a slash. */
export const MODULE_PATH = /[./]/;

/** A `file:` URL, with the export as its fragment. Nothing is ever fetched, or looked up as a package. */
export function moduleUrl(written: string, scenarioFile: string): string {
  const [, path = "", exported = ""] = /^(.*?)(#[\w$]+)?$/s.exec(written) ?? [];
  return pathToFileURL(resolve(dirname(scenarioFile), path)).href + exported;
}

const ADVICE: Record<string, string> = {
  ERR_REQUIRE_ASYNC_MODULE: "Neither it nor what it imports may use `await` at the top level.",
  ERR_MODULE_NOT_FOUND: "Install what it imports. A fault can also be a plain object that imports nothing.",
};

/** Planning is synchronous, as tests are defined from it, so the module is required and not imported. */
export function loadFault(url: string, place: Place): CustomFault {
  const path = fileURLToPath(url);
  const file = basename(path);
  const refuse = (message: string, next: string | undefined): never => {
    throw new InputError({ ...place, message, next });
  };
  READS.publish(path);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    refuse(`there is no module at ${path}`, "Give the path of a file, from the scenario's folder.");
  if (!/\.[cm]?[jt]s$/.test(path)) refuse(`${file} is not a module`, "Its name must end in .js, .mjs, .cjs or .ts.");
  if (path.endsWith("ts") && !(process.features as { typescript?: unknown }).typescript)
    refuse(`Node ${process.versions.node} cannot load ${file}`, "Use Node 22.18 or later, or write it in JavaScript.");

  let exports: Record<string, unknown> = {};
  try {
    exports = createRequire(import.meta.url)(path);
  } catch (error) {
    const advice = ADVICE[(error as NodeJS.ErrnoException | undefined)?.code ?? ""];
    refuse(`${file} failed to load: ${messageOf(error)}`, advice ?? whereThrown(error));
  }
  // A CommonJS module's own `module.exports` is its default.
  const all = typeof exports?.arm === "function" && !("default" in exports) ? { default: exports } : { ...exports };
  const wanted = new URL(url).hash.slice(1) || "default";
  if (Object.hasOwn(all, wanted))
    return checkedFault(all[wanted as keyof typeof all], place, `the export "${wanted}" of ${file}`);
  const names = Object.keys(all).filter((name) => name !== "__esModule");
  if (wanted !== "default" && names.length > 0)
    return refuse(`${file} has no export named "${wanted}"`, didYouMean(wanted, names));
  const choice = names[0] ? `, or name an export, as in ${file}#${names[0]}` : "";
  return refuse(`${file} has no ${wanted} export`, `Write \`export default defineFault({ … })\`${choice}.`);
}

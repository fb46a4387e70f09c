import { readFileSync, statSync } from "node:fs";
import { globSync } from "tinyglobby";
import { orNothing } from "../../base/attempt.js";
import { SAVED_MARK } from "./running/saved-file.js";

export interface MonitoringFiles {
  rules: string[];
  /** Charts' templates that hold rules. They can't be read until they are rendered. */
  templates: string[];
  prometheus: string[];
  alertmanager: string[];
  catalogs: string[];
  deployments: string[];
}

const NOT_THE_TEAMS = ["node_modules", "vendor", "dist", "build", "target", "testdata", "fixtures"];

/** Larger files are data, such as lock files and API descriptions. */
const MOST_BYTES = 4 * 2 ** 20;

/** A key at the start of a line or of a flow mapping's entry, in YAML or JSON, but not in a comment. */
const key = (names: string): RegExp => new RegExp(`^(?:[ \\t-]*|[^#\\n]{0,2000}?[{,] *)["']?(?:${names})["']? *:`, "m");

const SIGNS = {
  rules: [key("groups"), key("alert|record"), key("expr")],
  prometheus: [key("scrape_configs|scrape_config_files|rule_files")],
  alertmanager: [key("route"), key("receivers")],
  catalogs: [key("tools"), key("inputSchema")],
  deployments: [/\bkind"?: *["']?Deployment\b/],
};

/** A promtool test names rule files, and a collector may embed a scrape config. */
const LOOKALIKES = [key("alert_rule_test|promql_expr_test|input_series"), key("pipelines")];

/** The monitoring files under the current folder, by what they hold: their names vary too much. Likelier ones first. */
export function findMonitoringFiles(): MonitoringFiles {
  const found: MonitoringFiles = {
    rules: [],
    templates: [],
    prometheus: [],
    alertmanager: [],
    catalogs: [],
    deployments: [],
  };
  const ignore = NOT_THE_TEAMS.map((folder) => `**/${folder}/**`);
  const files = globSync("**/*.{yml,yaml,json,rules,rule}", { ignore, followSymbolicLinks: false });
  for (const file of files.sort((a, b) => rank(a) - rank(b) || (a < b ? -1 : 1))) {
    const text = textOf(file);
    const holds = (kind: keyof typeof SIGNS): boolean => SIGNS[kind].every((sign) => sign.test(text));
    if (
      text.startsWith(SAVED_MARK) ||
      !/expr|scrape_config|rule_files|receivers|inputSchema|Deployment/.test(text) ||
      LOOKALIKES.some((sign) => sign.test(text))
    )
      continue;
    const isChart = /\{\{[^}\n]{0,200}(\.Values\.|\.Release\.|include ")/.test(text);
    if (holds("rules")) found[isChart ? "templates" : "rules"].push(file);
    for (const kind of ["prometheus", "alertmanager", "catalogs", "deployments"] as const)
      if (holds(kind)) found[kind].push(file);
  }
  return found;
}

function rank(file: string): number {
  return (
    file.split("/").length - (/prod/i.test(file) ? 10 : 0) + (/\b(dev|test|example|local|staging)/i.test(file) ? 10 : 0)
  );
}

/** Empty for a file that is too large or can't be read: it may have nothing to do with monitoring. */
function textOf(file: string): string {
  return orNothing(() => (statSync(file).size > MOST_BYTES ? "" : new TextDecoder().decode(readFileSync(file)))) ?? "";
}

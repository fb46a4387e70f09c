import { join } from "node:path";
import { parseYaml } from "../../src/base/document.js";
import { readSource } from "../../src/base/read.js";
import { readDashboard } from "../../src/check/panels/dashboard.js";
import { fillIn, variableSettings } from "../../src/check/panels/variables.js";
import { loadRules } from "../../src/prometheus/rules/load.js";
import { referenceConfig } from "../../src/setup/config/load.js";
import { ROOT } from "../support/cli.js";

export const MONITORING = join(ROOT, "monitoring");
export const config = referenceConfig();
export const { rules } = loadRules(config.rules, config.major);
export const alerts = rules.filter(({ kind }) => kind === "alert");
/** All but the heartbeat. */
export const ownedAlerts = alerts.filter(({ name }) => name !== "MCPHeartbeat");
export const dashboard = readDashboard(parseYaml(readSource(config.dashboard)));
const [bindings] = variableSettings(dashboard, config.intervals.scrape, config.major);
export const queries = dashboard.panels.flatMap((panel) => panel.queries.map(({ text }) => fillIn(text, bindings)));

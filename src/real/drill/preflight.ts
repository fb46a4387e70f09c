// All that a drill learns before it does anything.

import { InputError } from "../../base/problem.js";
import type { Judgement } from "../../check/judge/judge.js";
import { refuseUnknownNames } from "../../check/run/names.js";
import { buildManifest, type Discovery, type Manifest } from "../../mcp/catalog/manifest.js";
import { runningRouting, type Silence, silences } from "../../prometheus/api/alertmanager.js";
import { externalLabels, hasSeries, type LoadedRule } from "../../prometheus/api/prometheus.js";
import { ApiError } from "../../prometheus/api/request.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import { unreadable } from "./alert-watch.js";
import type { DrillOptions } from "./options.js";
import { type DrillPlan, planDrill } from "./plan.js";
import { type StackRule, stackRulesOf } from "./stack-rules.js";
import { assignToolRoles, knownServer, type ToolRoles } from "./tool-roles.js";

export interface Prediction {
  /** What `run` gives, with the config's rules and routes. */
  run?: Judgement | undefined;
  /** Why there is none. */
  whyNoRun?: string | undefined;
  /** The real fault, as the config's metrics count it, under the rules that the stack is running. It has no routes. */
  onStack?: Judgement | undefined;
}

export interface Preflight {
  options: DrillOptions;
  /** The user's, or else the catalog as it is now. */
  manifest: Manifest;
  roles: ToolRoles;
  drillPlan: DrillPlan;
  rules: StackRule[];
  external: Labels;
  routing: RoutingConfig | undefined;
  /** Those that were active beforehand. */
  silences: Silence[];
  prediction: Prediction;
}

export async function runPreflight(
  options: DrillOptions,
  discovery: Discovery,
  loaded: LoadedRule[],
): Promise<Preflight> {
  const { prometheus, alertmanager, config, target } = options;
  const manifest = options.manifest ?? buildManifest(discovery);
  const roles = assignToolRoles(discovery.tools, manifest, target.call ?? manifest.synthetic, knownServer(config));
  const drillPlan = planDrill(options, roles, discovery.protocol);
  const external = await externalLabels(prometheus).catch(({ message }: Error) => {
    throw unreadable("Prometheus", message);
  });
  const [routing, all = []] = alertmanager
    ? await Promise.all([runningRouting(alertmanager), silences(alertmanager)]).catch((error) => {
        throw error instanceof ApiError ? unreadable("Alertmanager", error.message) : error;
      })
    : [];
  const named = loaded.map(({ name, type }) => ({ name, kind: type === "alerting" ? "alert" : "record" }));
  refuseUnknownNames({ config, routing, ruleSet: { rules: named } }, [drillPlan.plan]);
  for (const query of options.abortIf) {
    await hasSeries(prometheus, query).catch(({ message }: Error) => {
      throw new InputError({
        message: `--abort-if ${query} cannot be evaluated: ${message}`,
        next: "Give an expression that has series when the drill must stop, as an alerting rule's has.",
      });
    });
  }
  return {
    options,
    manifest,
    roles,
    drillPlan,
    rules: stackRulesOf(loaded, external, options, drillPlan.plan),
    external,
    routing,
    silences: all.filter(({ status }) => status.state === "active"),
    prediction: {},
  };
}

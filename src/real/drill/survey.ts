// All that a drill learns before it does anything.

import { InputError } from "../../base/problem.js";
import { refuseUnknownNames } from "../../check/run/names.js";
import { type Discovery, type Manifest, manifestOf } from "../../mcp/catalog/manifest.js";
import { runningRouting, type Silence, silences } from "../../prometheus/api/alertmanager.js";
import { externalLabels, hasSeries, type LoadedRule } from "../../prometheus/api/prometheus.js";
import { ApiError } from "../../prometheus/api/request.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import { unreadable } from "./alert-watch.js";
import { type Cast, castOf } from "./cast.js";
import type { DrillOptions } from "./options.js";
import { type Script, scriptOf } from "./script.js";
import { type StackRule, stackRulesOf } from "./stack-rules.js";

export interface Survey {
  options: DrillOptions;
  /** The user's, or else the catalog as it is now. */
  manifest: Manifest;
  cast: Cast;
  script: Script;
  rules: StackRule[];
  external: Labels;
  routing: RoutingConfig | undefined;
  /** Those that were active beforehand. */
  silences: Silence[];
}

export async function surveyOf(options: DrillOptions, discovery: Discovery, loaded: LoadedRule[]): Promise<Survey> {
  const { prometheus, alertmanager, config, target } = options;
  const manifest = options.manifest ?? manifestOf(discovery);
  const cast = castOf(discovery.tools, manifest, target.call ?? manifest.synthetic);
  const script = scriptOf(options, cast, discovery.protocol);
  const external = await externalLabels(prometheus).catch(({ message }: Error) => {
    throw unreadable("Prometheus", message);
  });
  const [routing, all = []] = alertmanager
    ? await Promise.all([runningRouting(alertmanager), silences(alertmanager)]).catch((error) => {
        throw error instanceof ApiError ? unreadable("Alertmanager", error.message) : error;
      })
    : [];
  const named = loaded.map(({ name, type }) => ({ name, kind: type === "alerting" ? "alert" : "record" }));
  refuseUnknownNames({ config, routing, ruleSet: { rules: named } }, [script.plan]);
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
    cast,
    script,
    rules: stackRulesOf(loaded, external, options, script.plan),
    external,
    routing,
    silences: all.filter(({ status }) => status.state === "active"),
  };
}

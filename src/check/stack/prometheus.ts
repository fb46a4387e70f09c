// All that can keep Prometheus from scraping the server, loading the rules or sending their alerts.

import { keyOf } from "../../prometheus/files/fields.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import type { Config } from "../../setup/config/config.js";
import { readDeployed } from "../../setup/config/deployed.js";
import { variantsOf } from "../../setup/config/variants.js";
import { scopeRules } from "../rules/scope.js";
import { alertingProblems, externalLabelProblems } from "./alerting.js";
import { groupLimitProblems } from "./group-limits.js";
import { monitorProblems } from "./operator-monitor.js";
import { ruleSelectionProblems } from "./operator-rules.js";
import { otherTargetProblems } from "./other-targets.js";
import { type StackContext, stackProblem } from "./problem.js";
import { remoteWriteProblems } from "./remote-write.js";
import { ruleFileProblems, untestedInhibitors } from "./rule-files.js";
import { scrapeProblems } from "./scrape.js";
import { standingAlertProblems } from "./standing.js";
import { unevaluatedProblems } from "./unevaluated.js";

/** What makes Prometheus refuse its config is an InputError. */
export function prometheusProblems(config: Config, ruleSet: RuleSet, routing?: RoutingConfig): StackProblem[] {
  const deployed = readDeployed(config);
  const configs = config.targets.length > 1 ? variantsOf(config).map((variant) => variant.config) : [config];
  const all = configs.flatMap((one) =>
    problemsIn({ ...deployed, config: one, ruleSet, scope: scopeRules(ruleSet, one) }, routing),
  );
  return [...new Map(all.map((problem) => [JSON.stringify(problem), problem])).values()];
}

function problemsIn(context: StackContext, routing: RoutingConfig | undefined): StackProblem[] {
  const { config } = context;
  // Nobody has deployed our rules yet, and another program has its own rule files and Alertmanagers.
  const evaluatesRules = !config.usesReferenceRules && !config.stack.hasRulesElsewhere;
  return [
    ...unknownKeyProblems(context),
    ...monitorProblems(context),
    ...scrapeProblems(context),
    ...otherTargetProblems(context),
    ...(config.stack.hasRulesElsewhere ? remoteWriteProblems(context) : []),
    ...unevaluatedProblems(context),
    ...groupLimitProblems(context),
    ...(evaluatesRules ? [...ruleFileProblems(context), ...ruleSelectionProblems(context)] : []),
    ...(evaluatesRules && routing
      ? [
          ...alertingProblems(context),
          ...untestedInhibitors(context, routing),
          ...standingAlertProblems(context, routing),
        ]
      : []),
    ...(!config.usesReferenceRules && routing ? externalLabelProblems(context, routing) : []),
  ];
}

function unknownKeyProblems(context: StackContext): StackProblem[] {
  const inRules = context.ruleSet.groups.flatMap((group) => group.unknownKeys);
  return [...context.unknownKeys, ...inRules].flatMap((key) =>
    stackProblem(context, {
      link: inRules.includes(key) ? "rule" : "evidence",
      place: key.placeOf(),
      message: `unknown key "${keyOf(key)}": a Prometheus that doesn't know it either refuses to start`,
      next: "Remove it, or check its indentation.",
      unless: { vouch: keyOf(key), when: "If your version takes it, and it changes no alert" },
    }),
  );
}

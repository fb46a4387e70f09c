// The dashboard panels that scenarios name, drawn from the run and from its healthy run.

import { memo } from "../../base/memo.js";
import { InputError, type Place } from "../../base/problem.js";
import { readSource } from "../../base/read.js";
import { didYouMean } from "../../base/suggest.js";
import { parseData } from "../../mcp/catalog/json-file.js";
import type { Expr } from "../../prometheus/promql/ast.js";
import { PromqlError } from "../../prometheus/promql/error.js";
import { evaluate } from "../../prometheus/promql/evaluate.js";
import { parse } from "../../prometheus/promql/parse.js";
import { findSelectors } from "../../prometheus/promql/reads.js";
import { findProducers } from "../../prometheus/rules/dependencies.js";
import type { RuleSetResult } from "../../prometheus/rules/evaluate.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import type { Config } from "../../setup/config/config.js";
import type { Plan } from "../../setup/scenario/plan.js";
import type { PanelView } from "../judge/record.js";
import { readDashboard } from "./dashboard.js";
import type { Dashboard, Panel } from "./dashboard-parts.js";
import { type Bindings, fillIn, variableSettings, variableSource } from "./variables.js";
import { clearestMovement } from "./visible.js";

export interface Panels {
  /** The recording rules that the panels read. */
  rules: Rule[];
  /** How far back the panels read the series of this name, or with none, any. It is 0 if they don't. */
  past(name: string | undefined): number;
  view(plan: Plan, start: number, run: Evaluated, healthyRun: Evaluated): Map<string, PanelView>;
  /** All that `view` takes from the dashboard, the config and the plan. Undefined if the plan names no panel. */
  inputsOf(plan: Plan): unknown;
}

type Evaluated = Pick<RuleSetResult, "store">;

// Each mutant of the rules has its own panels, from the same dashboard.
const dashboardIn = memo((config: Config) => readDashboard(parseData(readSource(config.dashboard!))), new WeakMap());

const parserFor = memo(({ major }: Config) => memo((text: string) => parse(text, major)), new WeakMap());

export function panelsFor(config: Config, plans: Plan[], ruleSet: RuleSet): Panels {
  const { major, intervals } = config;
  const isNeeded = config.dashboard !== undefined && plans.some((plan) => titlesIn(plan).length > 0);
  const dashboard = isNeeded ? dashboardIn(config) : { panels: [], variables: [], range: 0 };
  const wanted = plans.flatMap((plan) => titlesIn(plan).flatMap((named) => panelsTitled(named, dashboard, config)));
  const parsed = (text: string, bindings: Bindings, place: Partial<Place>): Expr => {
    try {
      return parserFor(config)(fillIn(text, bindings));
    } catch (error) {
      if (!(error instanceof PromqlError)) throw error;
      throw new InputError({
        ...place,
        message: `the query ${text} is not valid PromQL: ${error.message}`,
        next: error.hint,
      });
    }
  };
  const sources = wanted.length > 0 ? dashboard.variables.flatMap((variable) => variableSource(variable) ?? []) : [];
  const reads = [
    ...[...new Set(wanted)].flatMap(({ queries }) => queries),
    ...sources.map(({ selector }) => ({ text: selector, place: { file: config.dashboard } })),
  ].flatMap(({ text, place }) =>
    findSelectors(parsed(text, variableSettings(dashboard, intervals.scrape, major)[0]!, place)),
  );

  function draw(panels: Panel[], plan: Plan, start: number, run: Evaluated, healthyRun: Evaluated): PanelView {
    const step = intervals.scrape;
    const count = Math.max(1, Math.floor(((plan.lifted ?? plan.duration) - plan.onset) / step) + 1);
    const grid = { start: start + plan.onset + step, step, count };
    const queries = panels.flatMap((panel) => panel.queries);
    let kind: "no_query" | "no_data" | "unmoved" = queries.length > 0 ? "no_data" : "no_query";
    for (const bindings of variableSettings(dashboard, step, major, run.store)) {
      for (const { text, place } of queries) {
        const expr = parsed(text, bindings, place);
        const [faulty, healthy] = [run, healthyRun].map(({ store }) =>
          evaluate(expr, store, grid, { major, subqueryStep: intervals.evaluation }),
        );
        const [error] = faulty!.errors.values();
        if (error) return { kind: "query_fails", error: error.message, place };
        const moved = clearestMovement(faulty!.columns, healthy!.columns);
        if (moved) return { kind: "moved", ...moved };
        if (faulty!.columns.length > 0) kind = "unmoved";
      }
    }
    return { kind, place: queries[0]?.place ?? panels[0]!.place };
  }

  return {
    rules: reads.flatMap(({ selector }) => findProducers(ruleSet, selector)),
    past(name) {
      const reaches = reads.filter(({ selector }) =>
        selector.matchers.every((matcher) => name === undefined || matcher.name !== "__name__" || matcher.test(name)),
      );
      return Math.max(0, ...reaches.map(({ reach }) => reach));
    },
    inputsOf(plan) {
      const { onset, lifted, duration } = plan;
      const panels = titlesIn(plan).map((named) => panelsTitled(named, dashboard, config));
      return panels[0] && [panels, dashboard.variables, dashboard.range, major, intervals, onset, lifted, duration];
    },
    view: (plan, start, run, healthyRun) =>
      new Map(
        titlesIn(plan).map((named) => [
          named.title,
          draw(panelsTitled(named, dashboard, config), plan, start, run, healthyRun),
        ]),
      ),
  };
}

function titlesIn({ expect }: Plan): { title: string; place: Place }[] {
  return expect.filter((expectation) => expectation.kind === "panel");
}

function panelsTitled(
  { title, place }: { title: string; place: Place },
  { panels }: Dashboard,
  config: Config,
): Panel[] {
  const found = panels.filter((panel) => panel.title === title);
  if (found.length > 0) return found;
  throw new InputError({
    ...place,
    message: `${config.dashboard ?? "there is no dashboard, so it"} has no panel titled "${title}"`,
    next: config.dashboard
      ? didYouMean(
          title,
          panels.map((panel) => panel.title),
        )
      : "Set `dashboard` in firedrill.yaml to a Grafana dashboard's JSON file.",
  });
}

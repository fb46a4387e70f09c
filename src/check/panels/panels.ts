// The dashboard panels that scenarios name, drawn from the run and from its healthy run.

import { LIMITS } from "../../base/limits.js";
import { memo } from "../../base/memo.js";
import { InputError, type Place } from "../../base/problem.js";
import { readSource } from "../../base/read.js";
import { didYouMean } from "../../base/suggest.js";
import { parseData } from "../../mcp/catalog/json-file.js";
import type { Expr } from "../../prometheus/promql/ast.js";
import { PromqlError } from "../../prometheus/promql/error.js";
import { evaluate } from "../../prometheus/promql/evaluate.js";
import { parseOnce } from "../../prometheus/promql/parse.js";
import { findSelectors, mayRead, type Read } from "../../prometheus/promql/reads.js";
import { findProducers, rulesReadBy } from "../../prometheus/rules/dependencies.js";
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
  /** Those that this plan's panels read. */
  rulesFor(plan: Plan): Rule[];
  /** How far back the panels read the series of this name, or with none, any. It is 0 if they don't. */
  past(name: string | undefined): number;
  view(plan: Plan, start: number, run: Evaluated, healthyRun: Evaluated): Map<string, PanelView>;
  /** All that `view` takes from the dashboard, the config and the plan. Undefined if the plan names no panel. */
  inputsOf(plan: Plan): unknown;
}

type Evaluated = Pick<RuleSetResult, "store">;

/** Of a recording rule, for a panel's sake. The rest of the limit is left to the run and to the other rules. */
const MOST_EVALUATIONS = LIMITS.evaluations / 2;

/** Hundreds of mutants and edits of a rule set share a config and its plans. */
const drawingFor = memo(
  (config: Config) => memo((plans: Plan[]) => drawing(config, plans), new WeakMap()),
  new WeakMap(),
);

export function panelsFor(config: Config, plans: Plan[], ruleSet: RuleSet): Panels {
  const { reads, readsOf, inputsOf, view } = drawingFor(config)(plans);
  const producers = (some: Read[]): Rule[] => [
    ...new Set(some.flatMap(({ selector }) => findProducers(ruleSet, selector))),
  ];
  const isTooLong = (read: Read): boolean =>
    producers([read])
      .flatMap((rule) => [rule, ...rulesReadBy(ruleSet, rule)])
      .some(({ group }) => read.reach > MOST_EVALUATIONS * (group.interval ?? config.intervals.evaluation));
  const tooLongIn = (plan: Plan): string[] =>
    [...readsOf(plan)].flatMap(([title, own]) => (own.some(isTooLong) ? title : []));
  const made = reads.filter((read) => !isTooLong(read));
  return {
    rules: producers(reads),
    rulesFor: (plan) => producers([...readsOf(plan).values()].flat()),
    past: memo((name) =>
      Math.max(0, ...made.filter(({ selector }) => mayRead(selector, name)).map(({ reach }) => reach)),
    ),
    inputsOf(plan) {
      const inputs = inputsOf(plan);
      return inputs && [inputs, tooLongIn(plan)];
    },
    view(plan, ...drawnFrom) {
      const views = view(plan, ...drawnFrom);
      for (const title of tooLongIn(plan)) views.set(title, { kind: "too_long" });
      return views;
    },
  };
}

/** All that doesn't depend on the rules. */
interface Drawing extends Pick<Panels, "view" | "inputsOf"> {
  reads: Read[];
  /** By title. */
  readsOf(plan: Plan): Map<string, Read[]>;
}

function drawing(config: Config, plans: Plan[]): Drawing {
  const { major, intervals } = config;
  const isNeeded = config.dashboard !== undefined && plans.some((plan) => titlesIn(plan).length > 0);
  const dashboard = isNeeded
    ? readDashboard(parseData(readSource(config.dashboard!)))
    : { panels: [], variables: [], range: 0 };
  const panelsOf = (plan: Plan): Panel[] => titlesIn(plan).flatMap((named) => panelsTitled(named, dashboard, config));
  const wanted = plans.flatMap(panelsOf);
  const parsed = (text: string, bindings: Bindings, place: Partial<Place>): Expr => {
    try {
      return parseOnce(fillIn(text, bindings), major);
    } catch (error) {
      if (!(error instanceof PromqlError)) throw error;
      throw new InputError({
        ...place,
        message: `the query ${text} is not valid PromQL: ${error.message}`,
        next: error.hint,
      });
    }
  };
  const readsIn = (panels: Panel[]): Read[] => {
    const sources = panels.length > 0 ? dashboard.variables.flatMap((variable) => variableSource(variable) ?? []) : [];
    return [
      ...[...new Set(panels)].flatMap(({ queries }) => queries),
      ...sources.map(({ selector }) => ({ text: selector, place: { file: config.dashboard } })),
    ].flatMap(({ text, place }) =>
      findSelectors(parsed(text, variableSettings(dashboard, intervals.scrape, major)[0]!, place)),
    );
  };
  const reads = readsIn(wanted);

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
    reads,
    readsOf: memo(
      (plan) => new Map(titlesIn(plan).map((named) => [named.title, readsIn(panelsTitled(named, dashboard, config))])),
      new WeakMap(),
    ),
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

// For the gaps that no edit closes: the least that a team must add. Each addition is made in the model, and run.

import type { Cache } from "../../base/cache.js";
import { groupBy } from "../../base/memo.js";
import type { Problem } from "../../base/problem.js";
import type { ExporterKind, Family } from "../../model/metrics/family.js";
import { MONITOR } from "../../model/metrics/reference.js";
import { parseRules } from "../../prometheus/rules/load.js";
import type { Config } from "../../setup/config/config.js";
import { declaredFamily } from "../../setup/config/family.js";
import type { Judgement } from "../judge/judge.js";
import { loadMonitoring, type Monitoring } from "../run/monitoring.js";
import type { RecordedRun } from "../run/recorded-run.js";
import { remedies } from "../run/remedy.js";
import { TimingSearch } from "../run/timing-search.js";
import { Levels } from "./levels.js";
import { monitorRules } from "./monitor-rules.js";
import { newRulesFor } from "./proposals.js";
import type { State } from "./search.js";
import { failuresOf, labelOf, signalsOf } from "./signals.js";
import { isHarmed, passes, stackProblemOf } from "./standing.js";
import type { Gap } from "./suspects.js";
import { Trials } from "./trials.js";

export type Need =
  | { kind: "status_label" | "outcome_label" | "tool_label" | "is_error"; metric: string }
  | { kind: "http_counter" | "call_counter" | "call_histogram" | "dependency_counter" | "monitor" }
  /** The reference rules catch it with these. */
  | { kind: "exporters"; exporters: ExporterKind[] }
  /** Something in the stack's files stops the chain. */
  | { kind: "stack"; problem: Problem }
  /** What is wrong is no want of evidence. */
  | { kind: "by_hand" };

const OUTCOME = { of: "outcome", cases: { ok: "success" }, else: "error" } as const;

/** A label, and then a counter. One that the team has already is left out. */
function additions({ metrics: { families } }: Config): [Need, Family][] {
  const counting = families.filter(({ type, measure }) => type !== "gauge" && measure !== "size");
  const at = (source: Family["source"]): Family[] => counting.filter((family) => family.source === source);
  const tells = (family: Family): boolean =>
    failuresOf(family).some(({ matcher }) => matcher.name !== labelOf(family, "tool")) ||
    family.where.outcome !== undefined;
  const hasStatus = at("http").some(({ labels }) => JSON.stringify(labels).includes("$http_"));
  const [http, calls] = [at("http").find(({ where }) => !where.outcome), at("handler").find(tells) ?? at("handler")[0]];
  const found: [Need, Family][] = [];
  if (!hasStatus && http)
    found.push([
      { kind: "status_label", metric: http.name },
      { ...http, labels: { ...http.labels, code: "$http_status" } },
    ]);
  if (calls && (!tells(calls) || calls.blind?.is_error)) {
    const labels = tells(calls) ? calls.labels : { ...calls.labels, outcome: OUTCOME };
    found.push([
      { kind: tells(calls) ? "is_error" : "outcome_label", metric: calls.name },
      { ...calls, labels, blind: { ...calls.blind, is_error: undefined } },
    ]);
  }
  if (calls && tells(calls) && !labelOf(calls, "tool"))
    found.push([
      { kind: "tool_label", metric: calls.name },
      { ...calls, labels: { ...calls.labels, tool: "$tool" } },
    ]);
  if (!http)
    found.push([
      { kind: "http_counter" },
      declaredFamily("http_requests_total", { count: "http", labels: { code: "$http_status" } }),
    ]);
  if (!calls)
    found.push([
      { kind: "call_counter" },
      declaredFamily("tool_calls_total", {
        count: "handler",
        is_error: "failure",
        labels: { tool: "$tool", outcome: OUTCOME },
      }),
    ]);
  if (!counting.some(({ measure }) => measure === "time"))
    found.push([{ kind: "call_histogram" }, declaredFamily("tool_duration_seconds", { time: "handler" })]);
  if (at("dependency").length === 0) {
    const outcome = { ...OUTCOME, cases: { ok: "success", dependency_timeout: "timeout" } };
    found.push([
      { kind: "dependency_counter" },
      declaredFamily("dependency_calls_total", { count: "dependency", labels: { outcome } }),
    ]);
  }
  return found;
}

function withFamilies(config: Config, added: readonly Family[], kept = config.metrics.families): Config {
  const families = [...kept.filter(({ name }) => !added.some((one) => one.name === name)), ...added];
  return { ...config, metrics: { ...config.metrics, families } };
}

/** By scenario. `atHand` measures the metrics that the team has. */
export async function needsOf(gaps: Gap[], state: State, atHand: Levels, cache?: Cache): Promise<Map<string, Need>> {
  const { monitoring } = state.draft;
  const { config } = monitoring;
  const open = groupBy(gaps, ({ recorded }) => recorded.plan.name);
  const needs = new Map<string, Need>();
  const settle = (name: string, need: Need): void => {
    needs.set(name, need);
    open.delete(name);
  };
  const isMiss = ({ check }: Gap): boolean =>
    check.expectation?.kind === "told" && ["never", "unmeasured", "late", "uncaused"].includes(check.cause!);
  for (const [name, own] of open) {
    const broken = own.map(({ check }) => stackProblemOf(check)).find(Boolean);
    if (broken) settle(name, { kind: "stack", problem: broken.problem });
    else if (!own.every(isMiss)) settle(name, { kind: "by_hand" });
  }
  const settleSeen = (levels: Levels, need: Need): void => {
    const left = [...open.values()].flat();
    const caught = new Set(newRulesFor(left, levels, monitoring.routing !== undefined).flatMap(({ mends }) => mends));
    for (const [name, own] of open) if (own.every((gap) => caught.has(gap))) settle(name, need);
  };
  // What their own metrics show is not for want of another.
  settleSeen(atHand, { kind: "by_hand" });

  for (const [need, family] of open.size > 0 ? additions(config) : []) {
    const others = config.metrics.families.filter(
      ({ source, where }) => source === family.source && family.where.outcome && !where.outcome,
    );
    const widened = withFamilies(config, [family], others);
    const trials = new Trials({ config: widened, past: () => undefined, resumedPast: () => undefined }, cache);
    const levels = new Levels(widened, trials, signalsOf(widened, [family]), [...state.standing.keys()]);
    settleSeen(levels, need);
  }
  for (const name of await closedByMonitor(open, state, cache)) settle(name, { kind: "monitor" });

  const findRemedy = remedies(config, cache);
  for (const [name, own] of open) {
    const { recorded } = own[0]!;
    const unmet = own.filter((gap) => gap.recorded === recorded).map(({ check }) => check.expectation!);
    const exporters = config.usesReferenceMetrics ? undefined : await findRemedy(recorded, unmet);
    settle(name, exporters ? { kind: "exporters", exporters } : { kind: "by_hand" });
  }
  return needs;
}

async function closedByMonitor(
  open: Map<string, Gap[]>,
  { draft: { monitoring: team }, standing }: State,
  cache: Cache | undefined,
): Promise<string[]> {
  const { config, ruleSet } = team;
  if (open.size === 0 || ruleSet.rules.some(({ name }) => name === "MCPProbeFailing")) return [];
  const sources = [...ruleSet.sources, { file: "mcp-monitor.yml", text: monitorRules(team) }];
  const monitoring: Monitoring = loadMonitoring(withFamilies(config, MONITOR), [], {
    ...team,
    ruleSet: parseRules(sources, config.major),
  });
  const search = new TimingSearch(monitoring, {}, cache);
  const judged = async (run: RecordedRun): Promise<Judgement> => (await search.judge(run)).judgement;
  for (const [run, before] of standing) {
    if (run.plan.control && isHarmed(before, await judged(run))) return [];
  }
  const closed: string[] = [];
  for (const [name, gaps] of open) {
    const runs = [...new Set<RecordedRun>(gaps.map(({ recorded }) => recorded))];
    if ((await Promise.all(runs.map(judged))).every(passes)) closed.push(name);
  }
  return closed;
}

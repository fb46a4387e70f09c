// The rules under test are those that are loaded: the repository's files where they agree, and a copy of the rest.

import { attemptInto } from "../../../base/attempt.js";
import { counted } from "../../../base/counted.js";
import { formatDuration, MINUTE, SECOND } from "../../../base/duration.js";
import { groupBy } from "../../../base/memo.js";
import type { Source } from "../../../base/read.js";
import { ifOffered, type RunningPrometheus } from "../../../prometheus/api/inventory.js";
import { type LoadedRule, loadedRules } from "../../../prometheus/api/prometheus.js";
import type { Api } from "../../../prometheus/api/request.js";
import { durationField } from "../../../prometheus/files/fields.js";
import type { Expr } from "../../../prometheus/promql/ast.js";
import { labelKey, withLabels } from "../../../prometheus/promql/labels.js";
import { formatMatcher, type Matcher } from "../../../prometheus/promql/matchers.js";
import type { Labels, PrometheusMajor } from "../../../prometheus/promql/series.js";
import { inspectRules, parseRules } from "../../../prometheus/rules/load.js";
import type { Rule, RuleGroup } from "../../../prometheus/rules/rule-set.js";
import type { MonitoringFinding } from "../../../report/findings.js";
import { commonLabels } from "../../../setup/config/prometheus.js";
import { comment, inline } from "../draft.js";
import { mostFrequent } from "../rule-labels.js";
import type { RulesSection } from "../rules-section.js";
import { type Mask, messageMask, savedYaml } from "./saved-file.js";

interface Context {
  major: PrometheusMajor;
  /** For the groups that set no interval. */
  evaluation: number;
  /** The labels that the API may add to those of every rule. */
  added: Labels;
  mask: Mask;
  problems: MonitoringFinding[];
  /** For a renewal: the files stay under test as the user has named them, and the copy keeps its name. */
  renewing?: { copy: string | undefined } | undefined;
}

interface LoadedSection extends RulesSection {
  /** The files under `rules`. */
  paths: string[];
  saved: Source | undefined;
}

/** `files` are the repository's. */
export async function readRules(
  api: Api,
  prometheus: RunningPrometheus | undefined,
  files: string[],
  context: Pick<Context, "mask" | "problems" | "renewing">,
): Promise<{ loaded: LoadedRule[]; major: PrometheusMajor; evaluation: number; section: LoadedSection }> {
  const loaded = (await (prometheus ? loadedRules(api) : ifOffered(loadedRules(api)))) ?? [];
  const major = prometheus?.major ?? 3;
  const evaluation = evaluationOf(prometheus, loaded, files);
  // Thanos shows every rule with its Prometheus's external labels.
  const added = prometheus ? {} : commonLabels(loaded.map(({ labels }) => labels));
  const section = loadedRulesSection(loaded.length > 0 ? files : [], loaded, { ...context, major, evaluation, added });
  return { loaded, major, evaluation, section };
}

/**
 * The evaluation interval. Thanos and the like have no config to read it from, so groups that set none must show it.
 */
function evaluationOf(prometheus: RunningPrometheus | undefined, loaded: LoadedRule[], files: string[]): number {
  if (prometheus) return durationField(prometheus.config.at("global", "evaluation_interval"))!;
  const { rules } = inspectRules(files, 3).ruleSet;
  const plain = loaded.filter(({ name }) => rules.some((rule) => rule.name === name && !rule.group.interval));
  return Number(mostFrequent((plain.length > 0 ? plain : loaded).map(({ interval }) => String(interval)))) || MINUTE;
}

function loadedRulesSection(files: string[], all: LoadedRule[], context: Context): LoadedSection {
  const { major, evaluation, added, problems, renewing } = context;
  const isFailing = ({ health }: LoadedRule): boolean => health === "err";
  for (const { name } of all.filter(isFailing))
    problems.push({
      alert: name,
      message: "its last evaluation failed, so it is not tested",
      next: "See Prometheus's rules page.",
    });
  const loaded = all
    .filter((rule) => !isFailing(rule))
    .map((rule) => ({ rule, read: attemptInto([])(() => parseRules([asFile([rule])], major)) }));
  const keyed = loaded.flatMap(({ rule, read }) =>
    read?.rules[0] ? { rule, key: keyOf(read.rules[0], evaluation) } : [],
  );
  const loadedKeys = new Set(keyed.map(({ key }) => key));

  const taken = new Set<string>();
  const checked = files.map((file) => {
    const { ruleSet, problems: broken } = inspectRules([file], major);
    const keys = ruleSet.rules.map((rule) => keyOf({ ...rule, labels: { ...added, ...rule.labels } }, evaluation));
    const missing = ruleSet.rules.filter((_, i) => !loadedKeys.has(keys[i]!));
    problems.push(...broken, ...missing.map((rule) => notLoaded(rule, all, renewing !== undefined)));
    const why = renewing
      ? undefined
      : broken.length > 0 || ruleSet.groups.some(({ unevaluated }) => unevaluated.length > 0)
        ? "It can't be read whole."
        : missing.length > 0
          ? `${counted(missing.length, "rule")} of it ${missing.length > 1 ? "are" : "is"} not loaded as written.`
          : keys.some((key) => taken.has(key))
            ? "It repeats rules of another file."
            : undefined;
    if (!why) for (const key of keys) taken.add(key);
    return { file, why, missing, ...ruleSet };
  });

  const used = checked.filter(({ why }) => !why);
  // The loaded version of a changed rule is left out: it could fire in place of one that has got worse.
  const changed = new Set(used.flatMap(({ missing }) => missing.map(({ name }) => name)));
  const inFiles = new Set(
    keyed.filter(({ key, rule }) => taken.has(key) || changed.has(rule.name)).map(({ rule }) => rule),
  );
  const rest = loaded.filter(({ rule, read }) => read && !inFiles.has(rule)).map(({ rule }) => rule);
  const unreadable = loaded.filter(({ read }) => !read).map(({ rule }) => rule.name);
  for (const alert of unreadable) problems.push({ alert, message: "this rule is loaded, and can't be read here" });
  const copy = asFile(
    rest,
    context.mask,
    checked.flatMap(({ groups }) => groups),
  );
  const saved = renewing?.copy ? { ...copy, file: renewing.copy } : rest.length > 0 ? copy : undefined;
  const paths = [...used.map(({ file }) => file), ...(saved ? [saved.file] : [])];
  return {
    lines: [
      comment("The rules that Prometheus has loaded."),
      "rules:",
      ...used.map(({ file }) => `  - ${inline(file)}`),
      ...(saved ? [`  - ${saved.file}${comment("Those that no file of the repository has.", "  ")}`] : []),
      ...checked.flatMap(({ file, why }) => (why ? comment(`- ${inline(file)}  # ${why}`, "  ") : [])),
    ],
    ruleSet: parseRules([...used.flatMap(({ sources }) => sources), ...(saved ? [saved] : [])], major),
    leftOut: unreadable.map((name) => `the loaded rule ${name}`),
    paths,
    saved,
  };
}

function notLoaded({ name, kind, node }: Rule, loaded: LoadedRule[], isTested: boolean): MonitoringFinding {
  const hasNamesake = loaded.some((rule) => rule.name === name);
  return {
    ...node.placeOf([kind]),
    alert: name,
    message: hasNamesake
      ? "Prometheus doesn't run this rule as it is written here"
      : "Prometheus has not loaded this rule",
    next: isTested
      ? "It is tested as written here, because `rules` names this file. Deploy it, or take the file out and refresh again."
      : "Only what is loaded is tested. Once this file is deployed, name it under `rules` and run init with --refresh.",
  };
}

/** The API prints a rule anew, so two are compared by what they mean. */
function keyOf(rule: Rule, evaluation: number): string {
  const { kind, name, expr, holdFor, keepFiringFor, labels, annotations, group } = rule;
  const texts = [labels, annotations].map((map) => labelKey(withLabels({}, map)));
  return JSON.stringify([
    kind,
    name,
    meaningOf(expr),
    holdFor,
    keepFiringFor,
    texts,
    group.interval || evaluation,
    group.limit,
  ]);
}

function meaningOf(expr: Expr): string {
  return JSON.stringify(expr, (key, value) => {
    if (key === "from" || key === "to") return undefined;
    if (key === "matchers") return (value as Matcher[]).map(formatMatcher).sort();
    if (key === "names" || key === "include") return (value as string[]).toSorted();
    return typeof value === "number" ? String(value) : value;
  });
}

/** The API doesn't show a group's `query_offset`, so it is that of its namesake among the `written` groups. */
function asFile(rules: LoadedRule[], mask?: Mask, written: readonly RuleGroup[] = []): Source {
  const masked = (map: Labels, hide: Mask = (text) => text): object | undefined =>
    Object.keys(map).length > 0
      ? Object.fromEntries(Object.entries(map).map(([name, text]) => [name, hide(text)]))
      : undefined;
  const duration = (seconds = 0): string | undefined => (seconds > 0 ? formatDuration(seconds * SECOND) : undefined);
  const groups = [...groupBy(rules, ({ group }) => JSON.stringify(group)).values()].map((own, i, all) => {
    const { group, interval } = own[0]!;
    // Groups of different files may share a name.
    const isRepeated = all.slice(0, i).some(([other]) => other!.group.name === group.name);
    const offset = written.find(({ name }) => name === group.name)?.queryOffset;
    return {
      name: isRepeated || !group.name ? `${group.name}-${i + 1}` : group.name,
      interval: formatDuration(interval),
      query_offset: offset ? formatDuration(offset) : undefined,
      limit: group.limit ? String(group.limit) : undefined,
      rules: own.map((rule) => ({
        [rule.type === "alerting" ? "alert" : "record"]: rule.name,
        expr: rule.query,
        for: duration(rule.duration),
        keep_firing_for: duration(rule.keepFiringFor),
        labels: masked(rule.labels, mask),
        annotations: masked(rule.annotations, mask && messageMask(mask)),
      })),
    };
  });
  return savedYaml("rules", ["from the rules that Prometheus had loaded."], { groups });
}

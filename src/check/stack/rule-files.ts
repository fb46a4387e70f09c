// Whether the `rule_files` of prometheus.yml load the rules, and nothing that stops Prometheus.

import { basename, dirname, isAbsolute } from "node:path";
import { attemptInto } from "../../base/attempt.js";
import { groupBy } from "../../base/memo.js";
import { formatPlace, type Problem } from "../../base/problem.js";
import { isFolder, readSource, realPathOf } from "../../base/read.js";
import type { PrometheusFile } from "../../prometheus/config/file.js";
import { matchesName, pathsMatching } from "../../prometheus/config/glob.js";
import { items, keyOf, text } from "../../prometheus/files/fields.js";
import { parseDocuments, type Yaml } from "../../prometheus/files/yaml.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import { parseRules } from "../../prometheus/rules/load.js";
import type { RuleGroup, RuleSet } from "../../prometheus/rules/rule-set.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import { scopeRules } from "../rules/scope.js";
import { alertsNeeding, IF_ELSEWHERE, type StackContext, stackProblem } from "./problem.js";
import { mayInhibit } from "./standing.js";

interface Entry {
  node: Yaml;
  pattern: string;
  /** What it matches here. */
  paths: string[];
  /** It names a folder of the machine or the container that Prometheus runs in, so only file names can be compared. */
  isElsewhere: boolean;
}

const IF_MOUNTED = { vouch: "rule_files", when: "If the deployed files differ from these" };

export function ruleFileProblems(context: StackContext): StackProblem[] {
  const { file, ruleSet } = context;
  if (!file) return [];
  const { byFile, own, entries } = readEntries(file, ruleSet);
  return [
    ...[...byFile].flatMap(([name, groups]) => unloaded(context, file, entries, basename(name), groups)),
    ...entries.flatMap((entry) => refusedFiles(context, entry, own)),
  ];
}

/** `byFile` has the groups under test by their file or their ConfigMap's key, and `own` by their real path. */
function readEntries(
  file: PrometheusFile,
  ruleSet: RuleSet,
): Record<"byFile" | "own", Map<string, RuleGroup[]>> & { entries: Entry[] } {
  const byFile = groupBy(ruleSet.groups, ({ origin }) => origin.key ?? origin.document.file);
  const own = new Map(
    [...byFile.values()].flatMap((groups) => (isOnDisk(groups[0]!) ? [[realPath(groups[0]!), groups] as const] : [])),
  );
  const entries = items(file.document.at("rule_files")).map((node): Entry => {
    const pattern = text(node);
    const found = file.isMounted ? [] : pathsMatching(pattern, file.folder);
    const isElsewhere = file.isMounted || (isAbsolute(pattern) && !found.some((path) => own.has(realPathOf(path))));
    return { node, pattern, paths: isElsewhere ? [] : found, isElsewhere };
  });
  return { byFile, own, entries };
}

/** An alert that Prometheus loads, and `rules` leaves out, can still inhibit one that is under test. */
export function untestedInhibitors(context: StackContext, routing: RoutingConfig): StackProblem[] {
  const { file, ruleSet, config } = context;
  if (!file || routing.inhibitions.length === 0) return [];
  const { own, entries } = readEntries(file, ruleSet);
  return entries.flatMap((entry) =>
    pathsLoaded(context, entry, own)
      .filter((path) => !own.has(realPathOf(path)))
      .flatMap((path) => {
        const other = attemptInto([])(() => parseRules([readSource(path)], config.major));
        const alert = other && scopeRules(other, config).alerts.find((rule) => mayInhibit(rule, routing));
        if (!alert) return [];
        return stackProblem(context, {
          link: "route",
          place: entry.node.placeOf(),
          message: `Prometheus also loads ${basename(path)}, whose ${alert.name} may inhibit the alerts under test`,
          next: "Add that file to `rules`.",
          unless: { vouch: basename(path), when: "To test without it" },
        });
      }),
  );
}

const pathsLoaded = (context: StackContext, entry: Entry, own: Map<string, RuleGroup[]>): string[] =>
  entry.isElsewhere ? mountedWith(context, entry, own) : entry.paths;

const isOnDisk = ({ node }: RuleGroup): boolean => node.file !== "<stdin>";
const realPath = ({ node }: RuleGroup): string => realPathOf(node.file);

function unloaded(
  context: StackContext,
  file: PrometheusFile,
  entries: Entry[],
  name: string,
  groups: RuleGroup[],
): StackProblem[] {
  const first = groups[0]!;
  const { kind, key } = first.origin;
  // An operator names the files that it unwraps into its container, and a stream has no name.
  const hasName = key !== undefined || (kind === undefined && isOnDisk(first));
  const loads = ({ pattern, paths, isElsewhere }: Entry): boolean =>
    !hasName
      ? kind === undefined ||
        isElsewhere ||
        paths.some((path) => isOnDisk(first) && realPathOf(path) === realPath(first))
      : isElsewhere || key !== undefined
        ? matchesName(basename(pattern), name)
        : paths.some((path) => realPathOf(path) === realPath(first));
  if (entries.some(loads)) return [];
  const cause = entries.length === 0 ? "there are no rule_files" : "no entry of rule_files matches it";
  return stackProblem(context, {
    link: "rule",
    rules: alertsNeeding(
      context,
      groups.flatMap(({ rules }) => rules),
    ),
    unloaded: key ?? first.node.file,
    place: file.document.placeOf(["rule_files"]),
    message: `Prometheus doesn't load ${name}: ${cause}`,
    next: `Add its path from this file's folder. ${IF_ELSEWHERE}`,
    unless: IF_MOUNTED,
  });
}

/** One file that is no rule file stops Prometheus from starting. */
function refusedFiles(context: StackContext, entry: Entry, own: Map<string, RuleGroup[]>): StackProblem[] {
  return pathsLoaded(context, entry, own).flatMap((path) => {
    const refusal = whyRefused(context, path, own.get(realPathOf(path)));
    if (!refusal) return [];
    return stackProblem(context, {
      link: "rule",
      place: entry.node.placeOf(),
      message: `this entry of rule_files matches ${basename(path)}, with which Prometheus refuses to start (${formatPlace(refusal)}: ${refusal.message})`,
      next: "Correct that file, move it, or narrow the pattern.",
      unless: entry.isElsewhere ? IF_MOUNTED : undefined,
    });
  });
}

/** What the entry would match if the rules' folder were mounted whole. Beside prometheus.yml, files are mounted singly. */
function mountedWith({ file }: StackContext, { pattern }: Entry, own: Map<string, RuleGroup[]>): string[] {
  const plain = [...own].filter(
    ([path, [group]]) => !group!.origin.kind && matchesName(basename(pattern), basename(path)),
  );
  const folders = new Set(plain.map(([path]) => dirname(path)));
  return [...folders].flatMap((folder) =>
    pathsMatching(basename(pattern), folder).filter((path) => own.has(path) || folder !== realPathOf(file!.folder)),
  );
}

function whyRefused({ config }: StackContext, path: string, loaded: RuleGroup[] | undefined): Problem | undefined {
  if (isFolder(path)) return { file: path, message: "this is a folder" };
  const problems: Problem[] = [];
  const groups = loaded ?? attemptInto(problems)(() => parseRules([readSource(path)], config.major).groups);
  if (!groups) return problems[0];
  const kind = groups.length > 0 ? groups[0]!.origin.kind : parseDocuments(readSource(path))[0]?.at("kind").value;
  if (kind) return { file: path, message: "this is a Kubernetes object" };
  const unknown = loaded ? [] : groups.flatMap(({ unknownKeys }) => unknownKeys);
  const key = [...groups.flatMap(({ foreignKeys }) => foreignKeys), ...unknown].find(
    (one) => !config.stack.vouched.includes(keyOf(one)),
  );
  return key && { ...key.placeOf(), message: `Prometheus has no key "${keyOf(key)}"` };
}

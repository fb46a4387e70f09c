import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, isAbsolute, join } from "node:path";
import type { GlobOptions } from "tinyglobby";
import { attemptInto } from "../../base/attempt.js";
import { InputError, type Problem } from "../../base/problem.js";
import type { Source } from "../../base/read.js";
import { isFolder, realPathOf, searched } from "../../base/read.js";
import { readShared } from "../files/kubernetes.js";
import type { PrometheusMajor } from "../promql/series.js";
import { type RuleFileOptions, readRuleFile } from "./read-file.js";
import type { RuleGroup, RuleSet } from "./rule-set.js";

const IN_A_FOLDER = "**/*.{yml,yaml,json,rules,rule}";

/** Tests, routes and other objects often lie beside the rules. */
const MAY_HOLD_RULES =
  /^groups\s*:|(?:^|[{,])[ \t-]*["']?(?:alert|record)["']?\s*:|\\n[ -]*(?:alert|record):|^kind: *(?:Secret|Grafana)/m;

interface Inspection {
  /** The rules that have no problem. */
  ruleSet: RuleSet;
  problems: Problem[];
}

/** The path itself if something is there, and otherwise the files that it matches as a glob, in order. */
export function matchingFiles(pattern: string, options: GlobOptions & { cwd?: string } = {}): string[] {
  return searched(() => filesMatching(pattern, options));
}

function filesMatching(pattern: string, options: GlobOptions & { cwd?: string }): string[] {
  const absolute = isAbsolute(pattern);
  const located = (path: string): string => (absolute || options.cwd === undefined ? path : join(options.cwd, path));
  if (existsSync(located(pattern))) return [located(pattern)];
  // Loaded on demand: most runs name their files.
  const { globSync } = createRequire(import.meta.url)("tinyglobby") as typeof import("tinyglobby");
  // The name of a folder that exists is no pattern, whatever brackets it has.
  let base = dirname(pattern);
  while (!existsSync(located(base)) && base !== dirname(base)) base = dirname(base);
  const rest = base === "." ? pattern : pattern.slice(base.length).replace(/^[\\/]+/, "");
  return globSync(rest, { ...options, cwd: located(base), expandDirectories: false })
    .sort()
    .map((path) => join(located(base), path));
}

/** The files of a path, a folder or a glob. */
export function filesAt(pattern: string): string[] {
  if (pattern === "-") return [pattern];
  return isFolder(pattern)
    ? matchingFiles(IN_A_FOLDER, { cwd: pattern, ignore: ["**/node_modules"] })
    : matchingFiles(pattern);
}

const identityOf = (path: string): string => (path === "-" ? path : realPathOf(path));

class Collector {
  readonly problems: Problem[] = [];
  readonly attempt = attemptInto(this.problems);
  readonly sources: Source[] = [];
  private readonly groups: RuleGroup[] = [];

  constructor(private readonly major: PrometheusMajor) {}

  /** How many groups and problems so far. */
  get found(): number {
    return this.groups.length + this.problems.length;
  }

  add(source: Source, reading?: Partial<RuleFileOptions>): void {
    this.sources.push(source);
    this.attempt(() =>
      this.groups.push(...readRuleFile(source, { major: this.major, attempt: this.attempt, ...reading })),
    );
  }

  inspection(): Inspection {
    const { major, sources, groups, problems } = this;
    const rules = groups.flatMap((group) => group.rules);
    for (const [index, rule] of rules.entries()) rule.index = index;
    return { ruleSet: { major, sources, groups, rules }, problems };
  }
}

/** Loads files, folders, globs and `-`. A problem in one rule, group or file hides nothing else. */
export function inspectRules(patterns: string[], major: PrometheusMajor): Inspection {
  const collector = new Collector(major);
  const seen = new Set<string>();
  for (const pattern of patterns) {
    const before = collector.found;
    const files = filesAt(pattern);
    const mayBeUnrelated = files[0] !== pattern;
    const candidates = files
      .map((path) => ({ path, source: collector.attempt(() => readShared(path)) }))
      .filter(({ source }) => !source || !mayBeUnrelated || MAY_HOLD_RULES.test(source.text));
    const isRepeated = candidates.some(({ path, source }) => source && seen.has(identityOf(path)));
    for (const { path, source } of candidates) {
      if (!source || seen.has(identityOf(path))) continue;
      seen.add(identityOf(path));
      collector.add(source, { mayBeUnrelated });
    }
    // A named file may be empty, as for Prometheus. An empty stream or search means that something went wrong.
    if (collector.found === before && !isRepeated && (mayBeUnrelated || pattern === "-")) {
      const isStream = pattern === "-";
      const next = isStream ? "Check that the command before the pipe succeeded." : "Check the path or the glob.";
      collector.problems.push({
        file: isStream ? "<stdin>" : pattern,
        message: "there are no Prometheus rules here",
        next,
      });
    }
  }
  return collector.inspection();
}

function orThrow({ ruleSet, problems }: Inspection): RuleSet {
  if (problems.length > 0) throw new InputError(problems);
  return ruleSet;
}

export function loadRules(patterns: string[], major: PrometheusMajor): RuleSet {
  return orThrow(inspectRules(patterns, major));
}

/** The same from text in memory, such as another rule set's edited `sources`. */
export function parseRules(sources: Source[], major: PrometheusMajor, { asPromtool = false } = {}): RuleSet {
  const collector = new Collector(major);
  for (const source of sources) collector.add(source, { asPromtool, mayBeUnrelated: !asPromtool });
  return orThrow(collector.inspection());
}

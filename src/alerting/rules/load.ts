import { existsSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { isAbsolute, join } from "node:path";
import type { GlobOptions } from "tinyglobby";
import { InputError, type Problem } from "../../input/problem.js";
import type { Source } from "../../input/read.js";
import type { PrometheusMajor } from "../../promql/series.js";
import { attemptInto } from "../attempt.js";
import { readShared } from "../kubernetes.js";
import { type Reading, readRuleFile } from "./read-file.js";
import type { Group, RuleSet } from "./rule-set.js";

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
  const absolute = isAbsolute(pattern);
  const located = (path: string): string => (absolute || options.cwd === undefined ? path : join(options.cwd, path));
  if (existsSync(located(pattern))) return [located(pattern)];
  // Loaded on demand: most runs name their files.
  const { globSync } = createRequire(import.meta.url)("tinyglobby") as typeof import("tinyglobby");
  return globSync(pattern, { ...options, absolute, expandDirectories: false })
    .sort()
    .map(located);
}

function filesAt(pattern: string): string[] {
  if (pattern === "-") return [pattern];
  const isFolder = existsSync(pattern) && statSync(pattern).isDirectory();
  return isFolder ? matchingFiles(IN_A_FOLDER, { cwd: pattern, ignore: ["**/node_modules"] }) : matchingFiles(pattern);
}

class Collector {
  readonly problems: Problem[] = [];
  readonly attempt = attemptInto(this.problems);
  readonly sources: Source[] = [];
  private readonly groups: Group[] = [];

  constructor(private readonly major: PrometheusMajor) {}

  add(source: Source, reading?: Partial<Reading>): void {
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
    const files = filesAt(pattern);
    const mayBeUnrelated = files[0] !== pattern;
    const candidates = files
      .map((path) => ({ path, source: collector.attempt(() => readShared(path)) }))
      .filter(({ source }) => !source || !mayBeUnrelated || MAY_HOLD_RULES.test(source.text));
    if (candidates.length === 0) {
      collector.problems.push({
        file: pattern,
        message: "there is no rule file here",
        next: "Check the path or the glob.",
      });
    }
    for (const { path, source } of candidates) {
      const identity = path === "-" || !source ? path : realpathSync.native(path);
      if (source && !seen.has(identity)) collector.add(source, { mayBeUnrelated });
      seen.add(identity);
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

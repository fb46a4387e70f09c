import type { Problem } from "../../base/problem.js";
import type { Source } from "../../base/read.js";
import type { Unwrapped } from "../files/kubernetes.js";
import type { Yaml } from "../files/yaml.js";
import type { Expr, Selector } from "../promql/ast.js";
import type { Labels, PrometheusMajor } from "../promql/series.js";
import type { Template } from "../template/render.js";

/** Durations are milliseconds. One that is undefined takes the global setting. */
export interface RuleGroup {
  name: string;
  interval?: number;
  queryOffset?: number;
  /** The most series or alerts that one rule may give; 0 is no limit. */
  limit: number;
  rules: Rule[];
  /** Those that are left out of `rules`. */
  unevaluated: UnevaluatedRule[];
  /** Its own, its rules' and its file's. A newer version may have them. */
  unknownKeys: Yaml[];
  /** The keys that only Thanos, Mimir or vmalert takes. */
  foreignKeys: Yaml[];
  /** The document or the Kubernetes object that holds it. */
  origin: Unwrapped;
  node: Yaml;
}

/** A rule that some program may run, and that we can't. */
export interface UnevaluatedRule {
  name: string;
  reason: Problem;
  selectors: Selector[];
}

export interface Rule {
  /** Its position in the rule set's `rules`. */
  index: number;
  kind: "alert" | "record";
  name: string;
  group: RuleGroup;
  /** The expression as typed. */
  text: string;
  expr: Expr;
  holdFor: number;
  keepFiringFor: number;
  /** With those of its group. */
  labels: Labels;
  annotations: Labels;
  /** An alert's labels and annotations, compiled. */
  templates: Record<"labels" | "annotations", [name: string, template: Template][]>;
  node: Yaml;
}

export interface RuleSet {
  major: PrometheusMajor;
  sources: Source[];
  groups: RuleGroup[];
  /** Every group's rules, in order. */
  rules: Rule[];
}

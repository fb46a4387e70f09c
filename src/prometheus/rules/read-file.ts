// The groups of one file, whether it is plain or holds Kubernetes objects.

import { InputError } from "../../base/problem.js";
import type { Source } from "../../base/read.js";
import { onlyKeys, refuse, unknownKeys } from "../files/fields.js";
import { type Unwrapped, unwrap } from "../files/kubernetes.js";
import type { Yaml } from "../files/yaml.js";
import { entries, type GroupOptions, readGroup } from "./read-group.js";
import type { RuleGroup } from "./rule-set.js";

const RULE_KINDS = ["PrometheusRule", "VMRule"];
const GRAFANA_KIND = "GrafanaAlertRuleGroup";

export interface RuleFileOptions extends GroupOptions {
  /** It was found in a folder or by a glob, so it may well hold no rules. */
  mayBeUnrelated?: boolean;
}

export function readRuleFile(source: Source, reading: RuleFileOptions): RuleGroup[] {
  const { attempt, asPromtool, mayBeUnrelated } = reading;
  const found = unwrap(source, { kinds: [...RULE_KINDS, GRAFANA_KIND], topKey: "groups" });
  if (found.length === 0 && !mayBeUnrelated && /^\W*kind\W*:/m.test(source.text.replace(/^\s*#.*/gm, ""))) {
    throw new InputError({
      file: source.file,
      line: 1,
      message: "none of these Kubernetes objects holds Prometheus rules",
      next: "Pass a rule file, a PrometheusRule, or a ConfigMap with a rule file in it.",
    });
  }
  // One stream may hold the routes too.
  const parts = found.filter(({ document }) => found.length === 1 || document.at("route").value === undefined);
  const [, ...unread] = source.file === "<stdin>" ? [] : parts.filter(isReadWholeByPrometheus);
  if (unread[0] && !asPromtool) {
    refuse(
      unread[0].document,
      "Prometheus reads only the first YAML document of a rule file",
      "Move these groups into it, or into a file of their own.",
    );
  }
  return parts.filter((part) => !unread.includes(part)).flatMap((part) => attempt(() => readPart(part, reading)) ?? []);
}

/** `namespace` marks the files of Mimir's and Cortex's ruler, which takes several documents. */
function isReadWholeByPrometheus({ kind, document }: Unwrapped): boolean {
  return kind === undefined && document.at("namespace").value === undefined;
}

function readPart(origin: Unwrapped, reading: RuleFileOptions): RuleGroup[] {
  const { document, kind = "" } = origin;
  const { attempt, asPromtool } = reading;
  const inOperator = RULE_KINDS.includes(kind);
  const root = inOperator ? document.at("spec") : document;
  if (kind === GRAFANA_KIND || isGrafanaManaged(root.at("groups", 0))) {
    refuse(
      document,
      "these are Grafana-managed rules, which Prometheus cannot evaluate",
      'Write each query and its threshold as the "expr" of a Prometheus alerting rule, and pass that file.',
    );
  }
  if (root.at("rule_files").value !== undefined) {
    refuse(root.at("rule_files"), "this is not a rule file: it names rule files", "Pass the files that it lists.");
  }
  const isMisplaced = inOperator ? document.at("groups").value !== undefined : Array.isArray(root.value);
  if (isMisplaced) {
    const next = `Put each under "rules" of a named group, in ${inOperator ? "spec.groups" : '"groups"'}.`;
    refuse(inOperator ? document.at("groups") : root, "these rules are not where Prometheus looks for them", next);
  }
  // With no groups, there is nothing that another key could be newer than.
  if (asPromtool || !root.at("groups", 0).value) onlyKeys(root, asPromtool ? ["groups"] : ["groups", "namespace"]);
  const unknown = unknownKeys(root, ["groups", "namespace"]);
  const groups = entries(root.at("groups")).flatMap((node) => attempt(() => readGroup(node, origin, reading)) ?? []);
  groups[0]?.unknownKeys.push(...unknown);
  if (root.at("namespace").value !== undefined) groups[0]?.foreignKeys.push(root.at("namespace"));
  const names = new Set<string>();
  for (const { name, node } of groups) {
    if (names.has(name))
      attempt(() =>
        refuse(node.at("name"), `there is already a group named "${name}" here`, "Rename one, or join them."),
      );
    names.add(name);
  }
  return groups;
}

function isGrafanaManaged(group: Yaml): boolean {
  const signs = [["orgId"], ["folder"], ["rules", 0, "condition"], ["rules", 0, "grafana_alert"]];
  return signs.some((path) => group.at(...path).value !== undefined);
}

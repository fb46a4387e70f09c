import { didYouMean } from "../../base/suggest.js";
import { integer, items, onlyKeys, refuse, text } from "../files/fields.js";
import type { Yaml } from "../files/yaml.js";
import { CLASSIC_LABEL_NAME } from "../promql/labels.js";
import { compileRegex } from "../promql/regex.js";
import type { PrometheusMajor } from "../promql/series.js";
import { ACTIONS, type Relabelling } from "../scrape/relabel.js";

const KEYS = ["source_labels", "separator", "regex", "modulus", "target_label", "replacement", "action"];
const NEED_NO_TARGET = ["keep", "drop", "labelmap", "labeldrop", "labelkeep"];
const DEFAULTS: Record<string, string> = { separator: ";", replacement: "$1", modulus: "0", target_label: "" };
const ONLY_A_REGEX = ["source_labels", "separator", "modulus", "target_label", "replacement"];
const ONLY_LABELS = ["separator", "regex", "modulus", "replacement"];

/** The keys that Prometheus refuses beside an action, unless they have their default. */
const FORBIDDEN: Partial<Record<Relabelling["action"], string[]>> = {
  labeldrop: ONLY_A_REGEX,
  labelkeep: ONLY_A_REGEX,
  keepequal: ONLY_LABELS,
  dropequal: ONLY_LABELS,
  lowercase: ["replacement"],
  uppercase: ["replacement"],
};

/** The operator's resources write Prometheus's keys in camel case. */
export const inCamelCase = (key: string): string => key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

/** A list such as `relabel_configs`. */
export function readRelabelling(list: Yaml, major: PrometheusMajor, spell = (key: string) => key): Relabelling[] {
  return items(list).map((node) => {
    if (node.value === null) refuse(node, "this relabelling step is empty", "Remove it.");
    onlyKeys(node, KEYS.map(spell));
    const at = (key: string): Yaml => node.at(spell(key));
    const textOr = (key: string, fallback = DEFAULTS[key]!): string =>
      at(key).value === undefined ? fallback : text(at(key));
    const written = textOr("action", "replace").toLowerCase();
    const action =
      ACTIONS.find((one) => one === written) ??
      refuse(at("action"), `unknown relabel action "${written}"`, didYouMean(written, ACTIONS));
    const step: Relabelling = {
      place: node.placeOf(),
      action,
      sourceLabels: items(at("source_labels")).map(text),
      separator: textOr("separator"),
      regex: textOr("regex", "(.*)"),
      targetLabel: textOr("target_label"),
      replacement: textOr("replacement"),
      modulus: integer(at("modulus")) ?? 0,
    };
    if (!step.targetLabel && !NEED_NO_TARGET.includes(action))
      refuse(node, `${action} needs a ${spell("target_label")}`, "Add one.");
    if (action === "hashmod" && step.modulus < 1) refuse(node, "hashmod needs a modulus", "Add one above 0.");
    const extra = FORBIDDEN[action]?.find((key) => ![undefined, null, DEFAULTS[key]].includes(at(key).value as string));
    if (extra) refuse(at(extra), `${action} takes no ${spell(extra)}`, "Remove it.");
    const names = [...step.sourceLabels, ...(step.targetLabel ? [step.targetLabel.replace(/\$\{?\w+\}?/g, "_")] : [])];
    const invalid = names.find((name) => major === 2 && !CLASSIC_LABEL_NAME.test(name));
    if (invalid !== undefined)
      refuse(node, `"${invalid}" is not a label name in Prometheus 2`, "Use letters, digits and underscores.");
    try {
      compileRegex(step.regex);
    } catch (error) {
      refuse(at("regex"), (error as Error).message, "Write it in RE2's syntax.");
    }
    return step;
  });
}

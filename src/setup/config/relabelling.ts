import { didYouMean } from "../../base/suggest.js";
import { integer, items, onlyKeys, refuse, text } from "../../prometheus/files/fields.js";
import type { Yaml } from "../../prometheus/files/yaml.js";
import { compileRegex } from "../../prometheus/promql/regex.js";
import { ACTIONS, type Relabelling } from "../../prometheus/scrape/relabel.js";

const KEYS = ["source_labels", "separator", "regex", "modulus", "target_label", "replacement", "action"];
const NEED_NO_TARGET = ["keep", "drop", "labelmap", "labeldrop", "labelkeep"];

/** A list of `relabel_configs` or `metric_relabel_configs`. */
export function readRelabelling(list: Yaml): Relabelling[] {
  return items(list).map((node) => {
    onlyKeys(node, KEYS);
    const textOr = (key: string, fallback: string): string =>
      node.at(key).value === undefined ? fallback : text(node.at(key));
    const written = textOr("action", "replace").toLowerCase();
    const action =
      ACTIONS.find((one) => one === written) ??
      refuse(node.at("action"), `unknown relabel action "${written}"`, didYouMean(written, ACTIONS));
    const step: Relabelling = {
      place: node.placeOf(),
      action,
      sourceLabels: items(node.at("source_labels")).map(text),
      separator: textOr("separator", ";"),
      regex: textOr("regex", "(.*)"),
      targetLabel: text(node.at("target_label")),
      replacement: textOr("replacement", "$1"),
      modulus: integer(node.at("modulus")) ?? 0,
    };
    if (!step.targetLabel && !NEED_NO_TARGET.includes(action))
      refuse(node, `${action} needs a target_label`, "Add one.");
    if (action === "hashmod" && step.modulus < 1) refuse(node, "hashmod needs a modulus", "Add one above 0.");
    try {
      compileRegex(step.regex);
    } catch (error) {
      refuse(node.at("regex"), (error as Error).message, "Write it in RE2's syntax.");
    }
    return step;
  });
}

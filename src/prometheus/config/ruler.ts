// What a Prometheus or a ThanosRuler resource does to an alert before Alertmanager gets it.

import { escapeRegex } from "../../base/escape-regex.js";
import { items, text, textMap } from "../files/fields.js";
import type { Unwrapped } from "../files/kubernetes.js";
import type { Yaml } from "../files/yaml.js";
import type { Labels, PrometheusMajor } from "../promql/series.js";
import type { Relabelling } from "../scrape/relabel.js";
import { kubernetesGives, relabelPartly } from "./discovery.js";
import { specOf } from "./operator.js";
import { inCamelCase, readRelabelling } from "./relabelling.js";

/** The operator adds one that names a Prometheus resource. The one that names a replica is dropped from alerts. */
export function externalLabelsOf(resource: Unwrapped): Labels {
  const { kind, name, namespace } = resource;
  const spec = specOf(resource);
  if (kind === "ThanosRuler") return textMap(spec.at("labels"));
  const renamed = spec.at("prometheusExternalLabelName");
  const label = renamed.value === undefined ? "prometheus" : text(renamed);
  return { ...textMap(spec.at("externalLabels")), ...(label && namespace ? { [label]: `${namespace}/${name}` } : {}) };
}

/** The entries of `alerting.alertmanagers` that their own relabelling leaves a target. */
export function alertmanagersOf(ruler: Unwrapped, major: PrometheusMajor): Yaml[] {
  return items(specOf(ruler).at("alerting", "alertmanagers")).filter((entry) => {
    const steps = readRelabelling(entry.at("relabelings"), major, inCamelCase);
    return !relabelPartly(steps, {}, (name) => kubernetesGives("endpoints", name), major).droppedBy;
  });
}

/** A ThanosRuler's `alertDropLabels`, as relabelling. */
export function labelDrops(ruler: Unwrapped): Relabelling[] {
  return items(specOf(ruler).at("alertDropLabels")).map((node) => ({
    place: node.placeOf(),
    action: "labeldrop",
    sourceLabels: [],
    separator: ";",
    regex: escapeRegex(text(node)),
    targetLabel: "",
    replacement: "$1",
    modulus: 0,
  }));
}

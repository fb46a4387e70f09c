// What can be said of the targets of service discovery without running it.
import { items, text } from "../files/fields.js";
import type { Yaml } from "../files/yaml.js";
import { dropLabels } from "../promql/labels.js";
import type { Labels, PrometheusMajor } from "../promql/series.js";
import { type Relabelling, relabel } from "../scrape/relabel.js";

/** These give a target any labels. The other kinds give only `instance` and those that begin with `__`. */
const FREE_FORM = ["file_sd_configs", "http_sd_configs"];

const KUBERNETES = "__meta_kubernetes_";

/** The objects whose labels a role gives. */
const OBJECTS_OF_ROLE = new Map(
  Object.entries({
    pod: /^(namespace|pod|node)/,
    service: /^(namespace|service)/,
    node: /^node/,
    ingress: /^(namespace|ingress)/,
    endpoints: /^(namespace|endpoint|service|pod|node)/,
    endpointslice: /^(namespace|endpoint|service|pod|node)/,
  }),
);

/** Whether Kubernetes's discovery may give a target this label. It writes the dots and slashes of a key as `_`. */
export function kubernetesGives(role: string, label: string): boolean {
  if (!label.startsWith(KUBERNETES)) return label === "__address__" || label === "instance";
  const rest = label.slice(KUBERNETES.length);
  const isMisspelt = /\W|^[a-z]+_(labels|annotations)_/.test(rest);
  return !isMisspelt && (OBJECTS_OF_ROLE.get(role)?.test(rest) ?? true);
}

/** Whether the discovery under this key of a job may give a target this label. */
export function discoveryGives(job: Yaml, key: string, label: string): boolean {
  if (key === "kubernetes_sd_configs")
    return items(job.at(key)).some((one) => kubernetesGives(text(one.at("role")), label));
  return FREE_FORM.includes(key) || (/^(__|instance$)/.test(label) && !label.startsWith(KUBERNETES));
}

export interface Relabelled {
  /** The step that no target gets past. */
  droppedBy?: Relabelling;
  /** The labels that every target ends with. */
  labels: Labels;
  /** The labels that a step may fill from what discovery finds. */
  varying: Map<string, Relabelling>;
}

/** Relabels a target of which only some labels are known, whatever values discovery gives the others. */
export function relabelPartly(
  steps: Relabelling[],
  known: Labels,
  isDiscovered: (label: string) => boolean,
  major: PrometheusMajor,
): Relabelled {
  const varying = new Map<string, Relabelling>();
  let labels = known;
  let mayAllVary = false;
  const varies = (name: string): boolean =>
    mayAllVary || varying.has(name) || (isDiscovered(name) && !(name.startsWith("__meta_") && name in known));
  for (const step of steps) {
    const { action, sourceLabels, targetLabel, regex } = step;
    const read = action.endsWith("equal") ? [...sourceLabels, targetLabel] : sourceLabels;
    const matchesAll = /^\(?\.\*\)?$/.test(regex) || (/^\(?\.\+\)?$/.test(regex) && read.includes("__address__"));
    if (action === "drop" && matchesAll) return { droppedBy: step, labels, varying };
    if (action === "labelmap" || targetLabel.includes("$")) mayAllVary = true;
    else if (!read.some(varies)) {
      const next = relabel(labels, [step], major);
      if (!next) return { droppedBy: step, labels, varying };
      if (read.length === 0) varying.delete(targetLabel);
      labels = next;
    } else if (!/^(keep|drop)/.test(action)) varying.set(targetLabel, step);
  }
  return { labels: dropLabels(labels, [...varying.keys()]), varying };
}

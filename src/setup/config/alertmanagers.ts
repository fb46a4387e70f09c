// The Alertmanagers that a team's Prometheus sends to, and what it does to the alerts for each.

import { groupBy } from "../../base/memo.js";
import { inCamelCase, readRelabelling } from "../../prometheus/config/relabelling.js";
import { alertmanagersOf, labelDrops } from "../../prometheus/config/ruler.js";
import { alertmanagerTargets, hasTargets } from "../../prometheus/config/targets.js";
import { items, text } from "../../prometheus/files/fields.js";
import type { Yaml } from "../../prometheus/files/yaml.js";
import type { PrometheusMajor } from "../../prometheus/promql/series.js";
import type { Relabelling } from "../../prometheus/scrape/relabel.js";
import type { AlertmanagerEntry } from "./alternatives.js";
import type { DeployedPrometheus } from "./deployed.js";

interface Alerting {
  /** For all Alertmanagers. */
  shared: Relabelling[];
  /** Those that can be reached. */
  entries: (AlertmanagerEntry & { node: Yaml })[];
}

export function readAlerting({ file, ruler }: DeployedPrometheus, major: PrometheusMajor): Alerting {
  const shared = file
    ? readRelabelling(file.document.at("alerting", "alert_relabel_configs"), major)
    : ruler
      ? labelDrops(ruler)
      : [];
  const entry = (node: Yaml, name: string, own: Relabelling[]): Alerting["entries"][number] => ({
    node,
    name,
    place: node.placeOf(),
    relabelling: [...shared, ...own],
  });
  if (!file) {
    const entries = (ruler ? alertmanagersOf(ruler, major) : []).map((node) => {
      const name = [text(node.at("namespace")), text(node.at("name"))].filter(Boolean).join("/");
      return entry(node, name, readRelabelling(node.at("alertRelabelings"), major, inCamelCase));
    });
    return { shared, entries };
  }
  const entries = items(file.document.at("alerting", "alertmanagers")).flatMap((node, i) => {
    const targets = alertmanagerTargets(node, file, major);
    const name = targets.kept[0]?.__address__ ?? `alertmanager-${i + 1}`;
    return hasTargets(targets) ? entry(node, name, readRelabelling(node.at("alert_relabel_configs"), major)) : [];
  });
  return { shared, entries };
}

/** The ones that the user says run their Alertmanager config, or else all. */
export function chosenEntries({ entries }: Alerting, vouched: string[]): Alerting["entries"] {
  const named = entries.filter(({ name }) => vouched.includes(name));
  return named.length > 0 ? named : entries;
}

/** One of those that get the same alerts. */
export function distinctEntries(entries: AlertmanagerEntry[]): AlertmanagerEntry[] {
  const stepsOf = ({ relabelling }: AlertmanagerEntry): string =>
    JSON.stringify(relabelling.map(({ place: _, ...step }) => step));
  return [...groupBy(entries, stepsOf).values()].map(([first]) => {
    const { name, place, relabelling } = first!;
    return { name, place, relabelling };
  });
}

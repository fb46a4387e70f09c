import type { Column } from "../../promql/column.js";
import { labelKey, withLabels } from "../../promql/labels.js";
import type { Labels, Series } from "../../promql/series.js";
import { ALERTS, ALERTS_FOR_STATE } from "./dependencies.js";
import type { Task } from "./plan.js";
import type { RuleState } from "./rule-state.js";
import { type Sample, Written } from "./written.js";

/** A sample that the expression returned, and when. */
export interface Sighting extends Sample {
  at: number;
}

/** One alert, from the evaluation that first found it to the one that ended it. */
export interface Spell {
  labels: Labels;
  pendingAt: number;
  firedAt?: number;
  endedAt?: number;
  /** Annotations are rendered from the latest of these. */
  sightings: Sighting[];
}

interface Active {
  spell: Spell;
  /** Since when `keep_firing_for` has kept it. */
  keptSince?: number;
  series: Record<"pending" | "firing" | "since", Labels>;
}

export class AlertState implements RuleState {
  readonly spells: Spell[] = [];
  private readonly active = new Map<string, Active>();
  private readonly written = new Written();
  /** Labels by the series that gave them, where no template can tell two of its samples apart. */
  private readonly constant: WeakMap<Labels, Labels> | undefined;

  constructor(
    private readonly task: Task,
    private readonly renderLabels: (sighting: Sighting) => Labels,
  ) {
    this.constant = task.rule.templates.labels.some(([, template]) => template.varies) ? undefined : new WeakMap();
  }

  allAtOnce(columns: readonly Column[]): boolean {
    return columns.length === 0;
  }

  series(): Series[] {
    return this.written.series();
  }

  step(at: number, columns: readonly Column[], i: number): string | undefined {
    const found = new Map<string, [Labels, Sighting]>();
    for (const column of columns) {
      if (!column.present[i]) continue;
      const sighting = { at, labels: column.labels, value: column.values[i]! };
      const labels = this.labelsOf(sighting);
      const key = labelKey(labels);
      if (found.has(key)) return "vector contains metrics with the same labelset after applying alert labels";
      found.set(key, [labels, sighting]);
    }
    for (const [key, [labels, sighting]] of found) {
      const alert = this.active.get(key) ?? this.begin(key, labels, at);
      alert.spell.sightings.push(sighting);
      alert.keptSince = undefined;
    }
    for (const [key, alert] of this.active) {
      if (!found.has(key) && !this.keepsFiring(alert, at)) this.end(key, at);
    }
    return this.settle(at);
  }

  private settle(at: number): string | undefined {
    const { rule, queryOffset } = this.task;
    const { size } = this.active;
    if (rule.group.limit > 0 && size > rule.group.limit) {
      for (const key of this.active.keys()) this.end(key, at);
      return `exceeded limit of ${rule.group.limit} with ${size} alerts`;
    }
    const samples: Sample[] = [];
    for (const { spell, series } of this.active.values()) {
      if (at - spell.pendingAt >= rule.holdFor) spell.firedAt ??= at;
      samples.push({ labels: spell.firedAt === undefined ? series.pending : series.firing, value: 1 });
      samples.push({ labels: series.since, value: Math.floor(spell.pendingAt / 1000) });
    }
    this.written.write(at - queryOffset, samples);
    return undefined;
  }

  private keepsFiring(alert: Active, at: number): boolean {
    alert.keptSince ??= at;
    return alert.spell.firedAt !== undefined && at - alert.keptSince < this.task.rule.keepFiringFor;
  }

  private begin(key: string, labels: Labels, at: number): Active {
    const spell = { labels, pendingAt: at, sightings: [] };
    // Prometheus starts from the rule's own labels, so one that rendered to nothing shows here as its template.
    const named = (more: Labels): Labels => withLabels(this.task.rule.labels, { ...labels, ...more });
    const series = {
      pending: named({ __name__: ALERTS, alertstate: "pending" }),
      firing: named({ __name__: ALERTS, alertstate: "firing" }),
      since: named({ __name__: ALERTS_FOR_STATE }),
    };
    this.spells.push(spell);
    return this.active.set(key, { spell, series }).get(key)!;
  }

  private end(key: string, at: number): void {
    this.active.get(key)!.spell.endedAt = at;
    this.active.delete(key);
  }

  private labelsOf(sighting: Sighting): Labels {
    let labels = this.constant?.get(sighting.labels);
    if (!labels) {
      labels = withLabels(sighting.labels, {
        ...this.renderLabels(sighting),
        __name__: "",
        alertname: this.task.rule.name,
      });
      this.constant?.set(sighting.labels, labels);
    }
    return labels;
  }
}

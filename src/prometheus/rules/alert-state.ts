import type { Column } from "../promql/column.js";
import { labelKey, withLabels } from "../promql/labels.js";
import type { Labels, Series } from "../promql/series.js";
import { alertSeries } from "./alert-series.js";
import { type AlertSample, addSample, type EvaluatedAlert } from "./evaluated-alert.js";
import type { RuleTask } from "./plan.js";
import type { RuleEvaluator } from "./rule-evaluator.js";

/** One set of an alert's labels. */
interface Instance {
  labels: Labels;
  foundAt?: number;
  /** Since when `keep_firing_for` has kept it. */
  keptSince?: number;
}

export class AlertState implements RuleEvaluator {
  alerts: EvaluatedAlert[] = [];
  private readonly instances = new Map<string, Instance>();
  private readonly active = new Map<Instance, EvaluatedAlert>();
  /** The evaluations that didn't fail, and so wrote ALERTS. */
  private succeededAt: number[] = [];
  private written: Series[] | undefined;
  /** Instances by the series that gave them, where no template can tell two of its samples apart. */
  private readonly constant: WeakMap<Labels, Instance> | undefined;

  constructor(
    private readonly task: RuleTask,
    private readonly renderLabels: (sample: AlertSample) => Labels,
  ) {
    this.constant = task.rule.templates.labels.some(([, template]) => template.varies) ? undefined : new WeakMap();
  }

  allAtOnce(columns: readonly Column[]): boolean {
    return columns.length + this.active.size === 0;
  }

  /** Lets go of what was over before this time. */
  forget(before: number): void {
    this.alerts = this.alerts.filter(({ endedAt = Infinity }) => endedAt >= before);
    this.succeededAt = this.succeededAt.filter((at) => at >= before);
    this.written = undefined;
  }

  series(): Series[] {
    this.written ??= alertSeries(this.task, this.alerts, this.succeededAt);
    return this.written;
  }

  step(at: number, columns: readonly Column[], i: number): string | undefined {
    const present = columns.filter((column) => column.present[i]);
    // Most evaluations find nothing.
    if (present.length + this.active.size === 0) return void this.succeededAt.push(at);
    const found = present.map((column) => this.instanceOf(column, i, at));
    for (const instance of found) {
      if (instance.foundAt === at) return "vector contains metrics with the same labelset after applying alert labels";
      instance.foundAt = at;
    }
    this.written = undefined;
    found.forEach((instance, n) => {
      instance.keptSince = undefined;
      addSample(this.active.get(instance) ?? this.begin(instance, at), present[n]!, i, at);
    });
    this.active.forEach((alert, instance) => {
      if (instance.foundAt !== at && !this.keepsFiring(instance, alert, at)) this.end(instance, at);
    });
    return this.settle(at);
  }

  private settle(at: number): string | undefined {
    const { group, holdFor } = this.task.rule;
    const { size } = this.active;
    if (group.limit > 0 && size > group.limit) {
      for (const instance of this.active.keys()) this.end(instance, at);
      return `exceeded limit of ${group.limit} with ${size} alerts`;
    }
    for (const alert of this.active.values()) if (at - alert.pendingAt >= holdFor) alert.firedAt ??= at;
    this.succeededAt.push(at);
    return undefined;
  }

  private keepsFiring(instance: Instance, alert: EvaluatedAlert, at: number): boolean {
    instance.keptSince ??= at;
    return alert.firedAt !== undefined && at - instance.keptSince < this.task.rule.keepFiringFor;
  }

  private begin(instance: Instance, at: number): EvaluatedAlert {
    const alert = { labels: instance.labels, pendingAt: at, stretches: [] };
    this.alerts.push(alert);
    this.active.set(instance, alert);
    return alert;
  }

  private end(instance: Instance, at: number): void {
    this.active.get(instance)!.endedAt = at;
    this.active.delete(instance);
  }

  private instanceOf(column: Column, i: number, at: number): Instance {
    const known = this.constant?.get(column.labels);
    if (known) return known;
    const rendered = this.renderLabels({ at, labels: column.labels, value: column.values[i]! });
    const labels = withLabels(column.labels, { ...rendered, __name__: "", alertname: this.task.rule.name });
    const instance = this.instances.get(labelKey(labels)) ?? { labels };
    this.instances.set(labelKey(labels), instance);
    this.constant?.set(column.labels, instance);
    return instance;
  }
}

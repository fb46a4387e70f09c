import type { Labels } from "../../prometheus/promql/series.js";
import type { Event, ExchangeKind } from "../recording.js";
import { type Family, type LabelRule, labelFields } from "./family.js";
import {
  AMOUNTS,
  CLOSED,
  type Field,
  fieldNamedBy,
  type MetricInput,
  readField,
  type ServerIdentity,
} from "./fields.js";

/** Add it to a counter, set a gauge to it, or observe it in a histogram. */
interface Update {
  labels: Labels;
  amount: number;
}

/** Label sets by each of their values in turn, which is quicker to look up than by a joined key. */
interface LabelTree {
  next: Map<string, LabelTree>;
  labels: Labels | undefined;
}

export function newLabelTree(): LabelTree {
  return { next: new Map(), labels: undefined };
}

/** What one finished exchange adds to a counter or a histogram. */
export function exchangeAmount(
  family: Pick<Family, "measure" | "inMilliseconds">,
  milliseconds: number,
  bytes: number,
): number {
  if (family.measure === "time") return family.inMilliseconds ? milliseconds : milliseconds / 1000;
  return family.measure === "size" ? bytes : 1;
}

/** Undefined if the family counts the exchange at its other end, or not at all. */
function asSeenBy(family: Family, kind: ExchangeKind): ExchangeKind | undefined {
  const { blind = {}, source, measure } = family;
  if (family.endsOnCancel && kind.isCancelled) {
    if (kind.ending !== "hang_up") return undefined;
    // The server ends the call's stream, whose status line is a 200.
    return source === "handler" ? kind : { ...kind, outcome: "ok", httpStatus: 200 };
  }
  const lasts = measure === "time" || measure === "inflight";
  const isMissed = {
    // An HTTP request is no longer in flight once its connection has closed.
    hang_up: blind.hang_ups && (source === "handler" || measure !== "inflight"),
    late: !blind.hang_ups,
    head: lasts,
    close: !lasts,
  };
  if ((kind.ending && isMissed[kind.ending]) || (kind.isOwnAnswer && blind.own_answers)) return undefined;
  return kind.isReturned && blind.is_error ? { ...kind, outcome: "ok" } : kind;
}

/** One family in one process: turns what the process sees into label sets and amounts. Equal label sets are one object. */
export class FamilyReader {
  /** The label sets that exist at 0 from the start. */
  readonly initial: Labels[];
  private readonly conditions: [Field, readonly string[]][];
  private readonly rules: ((seen: MetricInput) => string)[];
  private readonly fields: Field[];
  /** For each vantage or agent, the label sets that it counts towards. */
  private readonly states = new Map<string, Labels[]>();

  constructor(
    private readonly family: Family,
    private readonly setting: ServerIdentity,
    /** Readers of one family may share it, and then what is worked out from a label set serves them all. */
    private readonly known = newLabelTree(),
  ) {
    this.conditions = Object.entries(family.where) as [Field, readonly string[]][];
    this.rules = Object.values(family.labels).map((rule) => compile(rule, setting));
    const inLabels = Object.values(family.labels).flatMap(labelFields);
    this.fields = [...new Set([...inLabels, ...this.conditions.map(([field]) => field)])];
    const isKnown = (field: Field): boolean => field in setting || (family.zero === true && field in CLOSED);
    // A gauge says nothing until it is set. Client libraries create any other series at once if its labels can't vary.
    const isPreset =
      family.measure !== "last" && family.measure !== "state" && family.zero !== false && inLabels.every(isKnown);
    this.initial = isPreset ? this.variantsOf({}, (field) => field in CLOSED) : [];
  }

  /** Undefined if the family doesn't see this exchange. */
  labelsOf(kind: ExchangeKind): Labels | undefined {
    const seen = kind.layer === this.family.source ? asSeenBy(this.family, kind) : undefined;
    return seen && this.admits(seen) ? this.labelsFor(seen) : undefined;
  }

  /** The label sets that come into being at 0 when the family's process sees this. */
  siblingsOf(seen: MetricInput): Labels[] {
    return this.family.zero && this.initial.length === 0 ? this.variantsOf(seen, () => true) : [];
  }

  /** `at` is when the event happened, on the clock of a check's `startedAt`. Only a family that times checks needs it. */
  updatesOf(event: Event & { at?: number }): Update[] {
    const { source, measure } = this.family;
    if (event.type !== source) return [];
    const whole = event as MetricInput;
    const views = this.fields.includes("finding")
      ? (whole.findings ?? []).map((finding) => ({ ...whole, finding }))
      : [whole];
    const labelSets = views.filter((seen) => this.admits(seen)).map((seen) => this.labelsFor(seen));
    if (measure === "state") return this.enter(whole, labelSets);
    const amount = measure === "time" ? this.timeOf(event) : this.amountIn(whole);
    return amount === undefined ? [] : labelSets.map((labels) => ({ labels, amount }));
  }

  /** What follows when an agent has gone. */
  forget(agent: string): Update[] {
    const left = this.states.get(agent) ?? [];
    this.states.delete(agent);
    return this.countsOf(left);
  }

  private timeOf(event: Event & { at?: number }): number | undefined {
    if (event.type === "approval") return exchangeAmount(this.family, event.milliseconds, 0);
    return event.type === "check" && event.at !== undefined
      ? exchangeAmount(this.family, event.at - event.startedAt, 0)
      : undefined;
  }

  private amountIn(seen: MetricInput): number | undefined {
    const { amount, levels } = this.family;
    const value = amount ? AMOUNTS[amount](seen) : 1;
    if (value === null || value === undefined) return undefined;
    return levels ? levels[Number(value)] : Number(value);
  }

  private enter(seen: MetricInput, labelSets: Labels[]): Update[] {
    const subject = seen.vantage ?? seen.agent ?? "";
    const left = this.states.get(subject) ?? [];
    if (left.length === labelSets.length && left.every((labels, i) => labels === labelSets[i])) return [];
    this.states.set(subject, labelSets);
    return this.countsOf([...this.siblingsOf(seen), ...left, ...labelSets]);
  }

  private countsOf(labelSets: Labels[]): Update[] {
    const held = [...this.states.values()];
    return [...new Set(labelSets)].map((labels) => ({
      labels,
      amount: held.filter((state) => state.includes(labels)).length,
    }));
  }

  private admits(seen: MetricInput, applies: (field: Field) => boolean = always): boolean {
    for (const [field, values] of this.conditions) {
      if (applies(field) && !values.includes(readField(field, seen, this.setting))) return false;
    }
    return true;
  }

  private variantsOf(seen: MetricInput, applies: (field: Field) => boolean): Labels[] {
    const variants = this.fields.reduce(
      (all, field) => all.flatMap((one) => CLOSED[field]?.map((value) => ({ ...one, [field]: value })) ?? one),
      [seen],
    );
    return [...new Set(variants.filter((one) => this.admits(one, applies)).map((one) => this.labelsFor(one)))];
  }

  private labelsFor(seen: MetricInput): Labels {
    let node = this.known;
    for (const rule of this.rules) {
      const value = rule(seen);
      node = node.next.get(value) ?? node.next.set(value, newLabelTree()).get(value)!;
    }
    node.labels ??= Object.fromEntries(Object.keys(this.family.labels).map((name, i) => [name, this.rules[i]!(seen)]));
    return node.labels;
  }
}

const always = (): boolean => true;

function compile(rule: LabelRule, setting: ServerIdentity): (seen: MetricInput) => string {
  if (typeof rule === "string") {
    const field = fieldNamedBy(rule);
    return field ? (seen) => readField(field, seen, setting) : () => rule;
  }
  const cases = new Map(Object.entries(rule.cases).map(([value, choice]) => [value, compile(choice, setting)]));
  const otherwise = compile(rule.else, setting);
  return (seen) => (cases.get(readField(rule.of, seen, setting)) ?? otherwise)(seen);
}

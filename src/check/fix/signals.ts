// What an SRE would alert on, given a team's metrics: a share of failures, a latency, or a server that is gone.

import { formatDuration, MINUTE, SECOND } from "../../base/duration.js";
import type { Family, LabelRule } from "../../model/metrics/family.js";
import { holdsField, labelChoices, labelFields, readsExchanges, UP } from "../../model/metrics/family.js";
import type { Field } from "../../model/metrics/fields.js";
import { OTEL } from "../../model/metrics/otel.js";
import { formatLabelName } from "../../prometheus/promql/labels.js";
import { formatMatcher, type Matcher, type MatchOp, matcher } from "../../prometheus/promql/matchers.js";
import type { Config } from "../../setup/config/config.js";
import type { Monitoring } from "../run/monitoring.js";

type Subject = [name: string, words: string];

export interface Signal {
  /** What is compared with a threshold. Without thresholds, the whole condition. */
  value: string;
  /** What must hold as well. */
  condition?: string;
  /** The most ordinary first. */
  thresholds?: number[];
  /** The calls that it is about, as in a name and in a sentence. */
  subject?: Subject | undefined;
  /** An alert's name, after the team's prefix, and its summary. */
  name: string;
  summary: string;
  /** It has nothing to show unless one of these series has moved. */
  needs?: Matcher[];
  /** It shows only what changes how long calls take. */
  isTiming?: boolean;
  /** The histogram whose buckets it needs, if nobody has said which they are. */
  assumesBuckets?: string | undefined;
}

const SHARES = [0.05, 0.1, 0.02, 0.2, 0.25, 0.5, 0.01];
const SECONDS = [2, 1, 4, 8, 20, 45];
/** Traffic counts as at least this much a second, so that a few failures in a quiet hour tell nobody. */
const FLOOR = { whole: 0.2, tool: 0.02 };
const PERCENT = "{{ $value | humanizePercentage }}";

const SUBJECTS: Partial<Record<Family["source"], Subject>> = {
  http: ["Requests", "HTTP requests"],
  edge: ["GatewayRequests", "requests at the gateway"],
  handler: ["ToolCalls", "tool calls"],
  dependency: ["DependencyCalls", "calls to dependencies"],
  client: ["ClientCalls", "calls by clients"],
  workflow: ["Tasks", "agent tasks"],
  check: ["Checks", "checks"],
};

/** The `otel` profile has the clients' metrics too, which a server's owner seldom gets. */
export function familiesAtHand({ config, scope }: Monitoring): Family[] {
  const { families, sample } = config.metrics;
  const read = scope.inputs.flat().flatMap((input) => input.families);
  const isDoubtful = (family: Family): boolean =>
    !sample && family.exporter !== "server" && OTEL.some(({ name }) => name === family.name) && !read.includes(family);
  return [UP, ...families.filter((family) => !isDoubtful(family))];
}

export function signalsOf(config: Config, families: readonly Family[]): Signal[] {
  const own = families.flatMap((family) => {
    if (family === UP) return outages(config);
    return [
      ...failureShares(family, config),
      ...latencies(family, config),
      ...backlogs(family, config),
      ...statuses(family, config),
    ];
  });
  return [...new Map(own.map((signal) => [signal.value + signal.condition, signal])).values()];
}

const selector = (name: string, matchers: Matcher[]): string => {
  const inside = matchers.map(formatMatcher);
  // A name with dots in it goes inside the braces.
  if (!/^[a-z_:][\w:]*$/i.test(name)) return `{${[JSON.stringify(name), ...inside].join(", ")}}`;
  return inside.length > 0 ? `${name}{${inside.join(", ")}}` : name;
};

const by = (labels: string[]): string => (labels.length > 0 ? ` by (${labels.map(formatLabelName).join(", ")}) ` : "");

const windowOf = ({ intervals }: Config): string => formatDuration(Math.max(5 * MINUTE, 4 * intervals.scrape));

function ownJob(family: Family, { metrics }: Config): Matcher[] {
  const { job } = family.target ?? metrics.target;
  return job === undefined || (family.exporter !== "server" && !family.target) ? [] : [matcher("job", "=", job)];
}

/** Routes may match the target's labels, and two servers must not be added up. */
function identity(family: Family, config: Config): string[] {
  const own = config.serverLabels.filter((name) => name in family.labels);
  return [...new Set([...Object.keys(family.target ?? config.metrics.target), ...own])];
}

export const labelOf = ({ labels }: Family, field: Field): string | undefined =>
  Object.keys(labels).find((name) => holdsField(labels[name], field));

/** What leaves out health checks, pings and streams. */
export function callsOnly(family: Family): Matcher[] {
  const [method, verb] = [labelOf(family, "method"), labelOf(family, "verb")];
  if (method) return family.where.method?.length === 1 ? [] : [matcher(method, "=", "tools/call")];
  if (verb) return [matcher(verb, "=", "POST")];
  const others = family.background?.requests ?? [];
  const path = Object.entries(family.labels).find(
    ([name, rule]) =>
      typeof rule === "string" && !rule.startsWith("$") && others.some(({ labels }) => (labels[name] ?? rule) !== rule),
  );
  return path ? [matcher(path[0], "=", path[1] as string)] : [];
}

const WHEN_WELL: Partial<Record<Field, string>> = {
  http_status: "200",
  http_class: "2xx",
  outcome: "ok",
  cause: "ok",
  error_type: "",
  error_code: "",
  verdict: "converged",
  finding: "",
  live: "true",
  ready: "true",
  contract_ok: "true",
  synthetic_ok: "true",
};

const tellsOutcome = (rule: LabelRule): boolean => labelFields(rule).some((field) => field in WHEN_WELL);

function valueWhenWell(rule: LabelRule): string {
  const choice = typeof rule === "string" ? rule : (rule.cases[WHEN_WELL[rule.of]!] ?? rule.else);
  return choice.startsWith("$") ? (WHEN_WELL[choice.slice(1) as Field] ?? "") : choice;
}

export interface Failure {
  matcher: Matcher;
  /** How the calls that it selects end, as in a name and in a sentence. */
  name: string;
  words: string;
}

const STATUS_SETS: [MatchOp, string, string, string][] = [
  ["=~", "5..", "Failing", "end in a 5xx"],
  ["=~", "401|403|429|5..", "Failing", "are refused or fail"],
  ["=~", "4..|5..", "Failing", "end in a 4xx or a 5xx"],
  ["!~", "2..", "Failing", "don't succeed"],
  ["!~", "2..|404", "Failing", "don't succeed"],
  ["!~", "2..|400|404", "Failing", "don't succeed"],
  ["=~", "429", "Throttled", "are throttled"],
];

/** The ways to select a family's failures by one of its labels. */
export function failuresOf({ labels }: Family): Failure[] {
  const telling = Object.entries(labels).filter(([, rule]) => tellsOutcome(rule));
  const [status] =
    telling.find(
      ([, rule]) =>
        valueWhenWell(rule) === "200" &&
        (typeof rule === "string" || rule.else === "$http_status") &&
        !(typeof rule !== "string" && "ok" in rule.cases),
    ) ?? [];
  if (status)
    return STATUS_SETS.map(([op, value, name, words]) => ({ matcher: matcher(status, op, value), name, words }));
  return telling.flatMap(([label, rule]) => {
    if (typeof rule !== "string" && holdsField(rule, "tool")) return unknownTools(label, rule.cases.unknown_tool);
    const well = valueWhenWell(rule);
    const others = [...new Set(labelChoices(rule))].filter((value) => value !== well);
    const named = others.filter((value) => !value.startsWith("$"));
    const failing = (op: MatchOp, value: string): Failure => ({
      matcher: matcher(label, op, value),
      name: "Failing",
      words: "fail",
    });
    if (others.length === 1 && named.length === 1) return [failing("=", named[0]!)];
    const isOutcome =
      typeof rule === "string" ? rule === "$outcome" : rule.of === "mistake" && rule.else === "$outcome";
    const mistakes = ["unknown_tool", ...named];
    const single = isOutcome ? mistakes : rule === "$http_class" ? ["5xx"] : named;
    return [
      failing("!=", well),
      ...(isOutcome ? [failing("!~", ["ok", ...mistakes].join("|"))] : []),
      ...single.map((value) => ({ ...failing("=", value), words: `end as ${value}` })),
    ];
  });
}

/** A label of tools tells of one failure only, by its stand-in for a tool that doesn't exist. */
const unknownTools = (label: string, standIn: string | undefined): Failure[] =>
  standIn === undefined
    ? []
    : [{ matcher: matcher(label, "=", standIn), name: "ToUnknownTools", words: "name a tool that doesn't exist" }];

const countOf = ({ name, type }: Family): string => (type === "counter" ? name : `${name}_count`);
const counts = ({ type, measure }: Family): boolean => type !== "gauge" && measure !== "size";

function seesOnlyFailures({ where }: Family): boolean {
  return Object.entries(where).some(
    ([field, values]) => field in WHEN_WELL && !values.includes(WHEN_WELL[field as Field]!),
  );
}

function failureShares(family: Family, config: Config): Signal[] {
  const subject = SUBJECTS[family.source];
  if (!counts(family) || !subject) return [];
  const isPartial = seesOnlyFailures(family);
  const wholes = config.metrics.families.filter(
    (one) => counts(one) && !seesOnlyFailures(one) && readsExchanges(one) === readsExchanges(family),
  );
  const whole = isPartial ? (wholes.find(({ source }) => source === family.source) ?? wholes[0]) : family;
  const common = identity(family, config).filter((name) => !whole || identity(whole, config).includes(name));
  const tool = labelOf(family, "tool");
  const rate = (one: Family, labels: string[], matchers: Matcher[]): string =>
    `sum${by(labels)}(rate(${selector(countOf(one), [...ownJob(one, config), ...matchers])}[${windowOf(config)}]))`;
  const outcome = family.where.outcome?.length === 1 ? `end as ${family.where.outcome[0]}` : "fail";
  const kinds = isPartial
    ? [{ name: family.where.outcome?.[0] === "rate_limited" ? "Throttled" : "Failing", words: outcome }]
    : failuresOf(family);

  return kinds.flatMap((kind: Partial<Failure>): Signal[] => {
    const failed = kind.matcher ? [kind.matcher] : [];
    const needs = [matcher("__name__", "=", countOf(family)), ...failed];
    const name = `${subject[0]}${kind.name}`;
    if (!whole) {
      const thresholds = SHARES.map((share) => Number((share * config.traffic.rate).toPrecision(1)));
      const summary = `{{ $value | humanize }} ${subject[1]} a second ${kind.words}`;
      return [{ value: rate(family, common, failed), thresholds, name, summary, needs }];
    }
    const share = (labels: string[], isNarrow: boolean, floor: number): string => {
      const total = rate(whole, labels, isNarrow ? callsOnly(whole) : []);
      const divisor = readsExchanges(whole) ? `clamp_min(${total}, ${floor})` : total;
      return `${rate(family, labels, [...(isNarrow ? callsOnly(family) : []), ...failed])}\n  / ${divisor}`;
    };
    const overall = { subject, thresholds: SHARES, name, summary: `${PERCENT} of ${subject[1]} ${kind.words}`, needs };
    const signals: Signal[] = [true, false].map((isNarrow) => ({
      ...overall,
      value: share(common, isNarrow, FLOOR.whole),
    }));
    const [slow] = slowness(family, common, config);
    // Calls that fail fast may be those of an optional tool, and slow ones may still succeed. Both at once hurt.
    if (slow && kind === kinds[0])
      signals.push({
        ...signals[0]!,
        subject: undefined,
        condition: slow,
        name: `${subject[0]}TimingOut`,
        summary: `${overall.summary}, and they are slow`,
      });
    if (!tool || !/^\w+$/.test(tool)) return signals;
    // One tool that fails may be one that agents can do without.
    const condition = `count${by(common)}(${rate(family, [...common, tool], failed)} > 0) > 1`;
    signals.push({
      ...signals[0]!,
      condition,
      name: `Several${subject[0].replace("Calls", "s")}${kind.name}`,
      summary: `${overall.summary}, on more than one tool`,
    });
    if (labelOf(whole, "tool") !== tool) return signals;
    const summary = `${PERCENT} of the calls to {{ $labels.${tool} }} ${kind.words}`;
    const value = share([...common, tool], true, FLOOR.tool);
    return [...signals, { value, thresholds: [0.5, 0.25, 0.75], name: `Tool${kind.name}`, summary, needs }];
  });
}

/** That the calls which a handler's family counts take far longer than is usual. */
function slowness({ source }: Family, labels: string[], config: Config): string[] {
  const seconds = Math.ceil((4 * config.traffic.latency) / SECOND) || 1;
  return config.metrics.families
    .filter((one) => source === "handler" && one.source === source && one.measure === "time" && !seesOnlyFailures(one))
    .filter((one) => labels.every((name) => identity(one, config).includes(name)))
    .map((one) => {
      const [sum, count] = ["_sum", "_count"].map((part) => timed(one, part, labels, config));
      return `${sum}\n  / ${count} > ${one.inMilliseconds ? seconds * 1000 : seconds}`;
    });
}

function timed(family: Family, part: string, labels: string[], config: Config): string {
  const matchers = [...ownJob(family, config), ...callsOnly(family)];
  return `sum${by(labels)}(rate(${selector(family.name + part, matchers)}[${windowOf(config)}]))`;
}

function latencies(family: Family, config: Config): Signal[] {
  const subject = SUBJECTS[family.source];
  if (family.measure !== "time" || !subject) return [];
  const { name, buckets = [], inMilliseconds } = family;
  const rate = (part: string, more: string[] = []): string =>
    timed(family, part, [...identity(family, config), ...more], config);
  const thresholds = SECONDS.map((seconds) => (inMilliseconds ? seconds * 1000 : seconds));
  const time = inMilliseconds ? "{{ $value | humanize }} ms" : "{{ $value | humanizeDuration }}";
  const slow = { subject, name: `${subject[0]}Slow`, thresholds, isTiming: true };
  const mean = {
    ...slow,
    value: `${rate("_sum")}\n  / ${rate("_count")}`,
    summary: `On average, ${subject[1]} take ${time}`,
  };
  if (family.type !== "histogram") return [mean];
  const quantile = {
    ...slow,
    value: `histogram_quantile(0.95, ${rate("_bucket", ["le"])})`,
    thresholds: thresholds.filter((threshold) => threshold < Number(buckets.at(-1))),
    summary: `One in twenty ${subject[1]} takes ${time} or more`,
    assumesBuckets: family.hasAssumedBuckets ? name : undefined,
  };
  return family.hasAssumedBuckets ? [mean, quantile] : [quantile, mean];
}

/** A call that never ends is in no histogram. By Little's law, those in flight give the wait. */
function backlogs(family: Family, config: Config): Signal[] {
  const subject = SUBJECTS[family.source];
  const done = config.metrics.families.find(
    (one) => counts(one) && !seesOnlyFailures(one) && one.source === family.source,
  );
  if (family.measure !== "inflight" || !subject || !done) return [];
  const sum = `sum${by(identity(family, config).filter((name) => identity(done, config).includes(name)))}`;
  const own = (one: Family, name: string): string => selector(name, [...ownJob(one, config), ...callsOnly(one)]);
  const value = `${sum}(${own(family, family.name)})\n  / clamp_min(${sum}(rate(${own(done, countOf(done))}[${windowOf(config)}])), ${FLOOR.whole})`;
  const summary = `${subject[1].replace(/^./, (first) => first.toUpperCase())} pile up, and wait about {{ $value | humanizeDuration }}`;
  return [{ value, thresholds: SECONDS, name: `${subject[0]}PilingUp`, summary, isTiming: true }];
}

/** Gauges of a probe or of an agent. */
function statuses(family: Family, config: Config): Signal[] {
  const { name, measure, amount, levels: [failed] = [0] } = family;
  const most = (matchers: Matcher[]): string =>
    `max${by(identity(family, config))}(${selector(name, [...ownJob(family, config), ...matchers])})`;
  if (measure === "state")
    return failuresOf(family).map((one) => ({
      value: `${most([one.matcher])} > 0`,
      name: "CheckFailing",
      summary: `${name} reports a problem`,
    }));
  if (measure !== "last" || family.source === "target" || amount === "response_bytes") return [];
  const signal = { name: "CheckFailing", summary: `${name} is ${failed}` };
  return [most([]), selector(name, ownJob(family, config))].map((value) => ({
    ...signal,
    value: `${value} == ${failed}`,
  }));
}

function outages(config: Config): Signal[] {
  const { pipeline = "scraped", families, platform = [] } = config.metrics;
  const job = ownJob(UP, config);
  const up = selector("up", job);
  const lasting = families.find((one) => counts(one) && one.exporter === "server" && !seesOnlyFailures(one));
  const own =
    pipeline === "scraped" && job.length > 0
      ? [
          { value: `absent(${up} == 1)`, name: "Down", summary: "No replica answers its scrape" },
          { value: `${up} == 0`, name: "ReplicaDown", summary: "{{ $labels.instance }} doesn't answer its scrape" },
        ]
      : (lasting ? [lasting] : []).map((one) => ({
          value: `absent(${selector(countOf(one), ownJob(one, config))})`,
          name: "Down",
          summary: "The server's metrics have stopped",
        }));
  const followers = platform.flatMap(({ labels: { __name__, ...labels }, follows }) => {
    const series = selector(
      __name__!,
      Object.entries(labels).map(([name, value]) => matcher(name, "=", value)),
    );
    if (follows === "unavailable")
      return { value: `${series} > 0`, name: "ReplicaUnavailable", summary: "A replica is unavailable" };
    return follows === "available" || follows === "reachable"
      ? { value: `${series} == 0`, name: "Unavailable", summary: "No replica is available" }
      : [];
  });
  return [...own, ...followers];
}

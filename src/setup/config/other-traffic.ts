// What an HTTP family counts besides calls: health checks, scrapes, streams and sessions, as a sample shows them.

import { SECOND } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { ownValue } from "../../base/own-value.js";
import type { Background, Family, LabelRule, OtherRequests } from "../../model/metrics/family.js";
import { countsEachToolCall, holdsField, labelChoices, labelFields } from "../../model/metrics/family.js";
import { fieldNamedBy } from "../../model/metrics/fields.js";
import type { Metrics } from "../../model/metrics/metrics.js";
import { HEALTH_CHECK } from "../../model/metrics/other-traffic.js";
import { exchangeAmount, FamilyReader } from "../../model/metrics/reader.js";
import { REFERENCE } from "../../model/metrics/reference.js";
import type { Layer } from "../../model/recording.js";
import { labelValue } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Exposition, SampledFamily } from "../../prometheus/scrape/exposition.js";
import type { SampledSeries } from "../../prometheus/scrape/exposition-line.js";
import type { Declaration } from "./declaration.js";

/** Requests a second: a scrape and two health checks, each every 15 seconds. */
const LEAST_BACKGROUND = 12 / 60;
const MCP_PATHS = /\b(mcp|sse|messages)\b/i;
const PATH_LABELS = /^(http_|url_)?(path|route|handler|endpoint|uri|url|target)$/;
/** Their values are the model's, whatever the sample calls this server. */
const IDENTITY = ["$server", "$environment", "$replica"];

/** Sampled requests that have the same labels and, in a histogram, the same bucket. */
interface Sampled {
  labels: Labels;
  amount: number;
  count: number;
  is: "call" | "alongside" | "background" | "neither";
}

/** `callRate` is the agents', and `stated` is `background`. Both are requests a second. */
export function withOtherTraffic(
  { families, sample }: Pick<Metrics, "families" | "sample">,
  declarations: Record<string, Declaration>,
  callRate: number,
  stated: number | undefined,
): Family[] {
  const toolCalls = sample && sampledToolCalls(families, sample);
  const read = families.map((given) => {
    const declaration = ownValue(declarations, given.name);
    const sampled = sample?.get(given.name);
    // Our wrapper is mounted on the MCP path alone.
    const isWrappers = !declaration && REFERENCE.some(({ name }) => name === given.name);
    const isHttp = (given.source === "http" || given.source === "edge") && given.measure !== "inflight" && !isWrappers;
    const family = isHttp && sampled ? fitted(given, sampled, declaration !== undefined) : given;
    const isOpen =
      isHttp && new FamilyReader(family, NOBODY).labelsOf({ ...HEALTH_CHECK, layer: family.source as Layer });
    return {
      family,
      declaration,
      requests: isOpen
        ? sampled
          ? withoutOpenings(family, sampledRequests(family, sampled), toolCalls, declaration?.background)
          : []
        : undefined,
    };
  });
  const shares = read.map(({ family, declaration, requests = [] }) =>
    family.source === "http" && declaration?.background !== false ? shareOf(requests, "background") : 0,
  );
  const rate =
    stated === undefined
      ? { each: LEAST_BACKGROUND, inAll: callRate * Math.max(0, ...shares) }
      : { each: stated, inAll: 0 };

  return read.map(({ family, declaration, requests }) => {
    if (!requests) return family;
    const calls = total(requests, "call");
    const alongside = calls > 0 ? portions(family, requests, "alongside", calls) : [];
    const isWanted = family.source === "http" && stated !== 0 && declaration?.background !== false;
    const background = isWanted ? backgroundOf(family, requests, declaration?.background === true) : undefined;
    return { ...family, alongside, background: background && { ...background, rate } };
  });
}

const NOBODY = { server: "", environment: "" };

function backgroundOf(family: Family, sampled: Sampled[], isStated: boolean): Omit<Background, "rate"> | undefined {
  const shown = portions(family, sampled, "background", total(sampled, "background"));
  if (shown.length > 0) return { requests: shown, isAssumed: false };
  if (sampled.length > 0 && wouldShowChecks(family, sampled) && !isStated) return undefined;
  const paths = pathLabels(family);
  const labels = Object.fromEntries([
    ...paths.map((name) => [name, "/healthz"]),
    ...Object.entries(family.labels).flatMap(([name, rule]) => (rule === "POST" ? [[name, "GET"]] : [])),
  ]);
  return { requests: [{ labels, amount: exchangeAmount(family, 1, 2), share: 1 }], isAssumed: !isStated };
}

/** Whether health checks would have series of their own. */
function wouldShowChecks(family: Family, sampled: Sampled[]): boolean {
  // A health check has no JSON-RPC method and no tool.
  const isOnEveryCall = ([name, rule]: [string, LabelRule]): boolean =>
    (holdsField(rule, "method") || holdsField(rule, "tool")) && sampled.every(({ labels }) => labels[name] !== "");
  return (
    pathLabels(family).length > 0 ||
    sampled.some(({ labels }) => verbIn(labels)) ||
    Object.entries(family.labels).some(isOnEveryCall)
  );
}

/** The labels that hold the MCP endpoint's path. */
function pathLabels({ labels }: Family): string[] {
  return Object.keys(labels).filter((name) => {
    const choices = labelChoices(labels[name]!);
    return !choices.some(fieldNamedBy) && (PATH_LABELS.test(name) || choices.some((one) => one.startsWith("/")));
  });
}

function verbIn(labels: Labels): string | undefined {
  return Object.values(labels)
    .find((value) => /^(GET|HEAD|POST|DELETE)$/i.test(value))
    ?.toUpperCase();
}

function statusIn(family: Family, labels: Labels): string {
  const isStatus = (name: string): boolean =>
    labelFields(family.labels[name] ?? "").some((field) => field === "http_status" || field === "http_class");
  return Object.entries(labels).find(([name, value]) => isStatus(name) && /^\d(\d\d|xx)$/.test(value))?.[1] ?? "200";
}

/** A sampled 499 shows that it counts hang-ups. A shipped family's path is the sample's MCP path, not just its first. */
function fitted(family: Family, { series }: SampledFamily, isOwn: boolean): Family {
  const { hang_ups, ...rest } = family.blind ?? {};
  const seesHangUps = hang_ups === "default" && series.some(({ labels }) => statusIn(family, labels) === "499");
  const posted = series.filter(({ labels }) => verbIn(labels) === "POST");
  const paths = (isOwn ? [] : pathLabels(family)).flatMap((name) => {
    const likeliest = [...posted, ...series].find(({ labels }) => MCP_PATHS.test(labels[name] ?? "")) ?? posted[0];
    // A request that matched no route has no such label.
    return likeliest ? [[name, likeliest.labels[name] ?? ""]] : [];
  });
  return { ...family, labels: { ...family.labels, ...Object.fromEntries(paths) }, ...(seesHangUps && { blind: rest }) };
}

function sampledRequests(family: Family, { series }: SampledFamily): Sampled[] {
  const names = Object.keys(family.labels);
  const labelsOf = ({ labels }: SampledSeries): Labels =>
    Object.fromEntries(names.map((name) => [name, labelValue(labels, name)]));
  const paths = pathLabels(family);
  const second = exchangeAmount(family, SECOND, 0);
  return [...groupBy(series, (one) => JSON.stringify(labelsOf(one))).values()].flatMap((parts) => {
    const labels = labelsOf(parts[0]!);
    const [status, verb] = [statusIn(family, labels), verbIn(labels)];
    const isElsewhere = paths.some(
      (name) => !labelChoices(family.labels[name]!).includes(labels[name]!) && !MCP_PATHS.test(labels[name]!),
    );
    const isGet = verb === "GET" || verb === "HEAD";
    return observations(family, parts).map(({ amount, least, count }): Sampled => {
      const isLong = family.measure === "time" && least >= (isGet ? 1 : 5) * second && (isGet || amount > 30 * second);
      const isBackground = isElsewhere || (paths.length === 0 && isGet && !isLong);
      // A failed health check is more likely from the start-up than a thing that goes on.
      if (isBackground) return { labels, amount, count, is: status.startsWith("5") ? "neither" : "background" };
      const isOfSession = isLong || isGet || verb === "DELETE" || status === "202";
      return { labels, amount, count, is: isOfSession && status.startsWith("2") ? "alongside" : "call" };
    });
  });
}

/** By a family that counts each of them and nothing else, if there is one. */
function sampledToolCalls(families: readonly Family[], sample: Exposition): number | undefined {
  const counts = families.filter(countsEachToolCall).map(({ name, type }) => {
    const series = sample.get(name)?.series.filter((one) => one.name === (type === "counter" ? name : `${name}_count`));
    return (series ?? []).reduce((sum, { value }) => sum + value, 0);
  });
  return Math.max(0, ...counts) || undefined;
}

/**
 * Openings and listings are POSTs like calls, and the quickest. They are those beyond the server's own count of calls,
 * or else one for each 202, which follows each handshake. Where no label sets health checks apart, the rest are those.
 */
function withoutOpenings(family: Family, requests: Sampled[], toolCalls?: number, hasBackground = true): Sampled[] {
  const answered = ofKind(requests, "call").filter(({ labels }) => statusIn(family, labels).startsWith("2"));
  const accepted = total(
    requests.filter(({ labels }) => statusIn(family, labels) === "202"),
    "alongside",
  );
  const all = total(answered, "call");
  const isHttp = family.source === "http";
  const beyond = toolCalls === undefined ? accepted : Math.min(all - toolCalls, isHttp ? all : accepted);
  if (beyond <= 0 || beyond >= all) return requests;
  const mixesChecks = isHttp && hasBackground && !wouldShowChecks(family, requests);
  let openings = mixesChecks ? Math.min(beyond, accepted) : beyond;
  let checks = beyond - openings;
  const split = answered
    .toSorted((a, b) => a.amount - b.amount)
    .flatMap((one): Sampled[] => {
      const checked = Math.min(one.count, checks);
      const opened = Math.min(one.count - checked, openings);
      [checks, openings] = [checks - checked, openings - opened];
      return [
        { ...one, count: checked, is: "background" },
        { ...one, count: opened, is: "alongside" },
        { ...one, count: one.count - checked - opened },
      ];
    });
  return [...requests.filter((one) => !answered.includes(one)), ...split];
}

/** One label set's requests. Each stands in the middle of its bucket, or in the last one where the sum puts it. */
function observations(family: Family, parts: SampledSeries[]): { amount: number; least: number; count: number }[] {
  const sumOf = (name: string, le?: number): number =>
    parts
      .filter((one) => one.name === name && (le === undefined || Number(one.labels.le) === le))
      .reduce((sum, { value }) => sum + value, 0);
  if (family.type === "counter") return [{ amount: 1, least: 0, count: sumOf(family.name) }];
  const [all, sum] = [sumOf(`${family.name}_count`), sumOf(`${family.name}_sum`)];
  if (!family.buckets) return [{ amount: sum / all, least: sum / all, count: all }];
  let [least, below, spent] = [0, 0, 0];
  const bounded = family.buckets.map(Number).map((bound) => {
    const one = { amount: (least + bound) / 2, least, count: sumOf(`${family.name}_bucket`, bound) - below };
    [least, below, spent] = [bound, below + one.count, spent + one.count * one.amount];
    return one;
  });
  return [...bounded, { amount: Math.max((sum - spent) / (all - below), least * 1.01), least, count: all - below }];
}

const ofKind = (requests: Sampled[], is: Sampled["is"]): Sampled[] =>
  requests.filter((one) => one.is === is && one.count > 0 && Number.isFinite(one.count + one.amount));

function total(requests: Sampled[], is: Sampled["is"]): number {
  return ofKind(requests, is).reduce((sum, { count }) => sum + count, 0);
}

/** For each call. A sample with no calls gives no share. */
function shareOf(requests: Sampled[], is: Sampled["is"]): number {
  const calls = total(requests, "call");
  return calls > 0 ? total(requests, is) / calls : 0;
}

function portions(family: Family, requests: Sampled[], is: Sampled["is"], whole: number): OtherRequests[] {
  return ofKind(requests, is).map(({ labels, amount, count }) => ({
    labels: Object.fromEntries(
      Object.entries(labels).filter(([name]) => !IDENTITY.includes(String(family.labels[name]))),
    ),
    amount,
    share: count / whole,
    isReadiness: pathLabels(family).some((name) => /read(y|iness)/i.test(labels[name]!)),
  }));
}

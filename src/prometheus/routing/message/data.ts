// What Alertmanager gives a notification's templates as the dot.

import { escapeRegex } from "../../../base/escape-regex.js";
import { keepLabels, labelValue } from "../../promql/labels.js";
import type { Labels } from "../../promql/series.js";
import { goTime, ZERO_TIME } from "../../template/time.js";
import { GoMap, type GoObject, type NamedType, ofType, takes, type Value } from "../../template/values.js";
import type { AlertInterval } from "../../timeline.js";
import type { Message } from "../config.js";

/** Where the two programs are reached is set by their flags, which we don't have. */
export const ALERTMANAGER_URL = "http://alertmanager.invalid";
const GENERATOR_URL = "http://prometheus.invalid/graph?g0.expr=&g0.tab=1";

const STRINGS: NamedType<Value[]> = {
  name: "template.Strings",
  methods: (list) => ({ Join: takes(["string"], (separator: string) => list.join(separator)) }),
};

const column = (pairs: Value[], name: string): Value[] =>
  ofType(
    STRINGS,
    pairs.map((pair) => (pair as GoObject).fields![name]),
  );

function pairsText(pairs: Value[]): string {
  return (pairs as GoObject[]).map(({ fields }) => `${fields!.Name}=${fields!.Value}`).join(", ");
}

const PAIRS: NamedType<Value[]> = {
  name: "template.Pairs",
  text: pairsText,
  methods: (pairs) => ({
    Names: takes([], () => column(pairs, "Name")),
    Values: takes([], () => column(pairs, "Value")),
    String: takes([], () => pairsText(pairs)),
  }),
};

/** `alertname` comes first. */
function sortedPairs(map: GoMap): Value[] {
  const entries = map.sorted().sort(([a], [b]) => Number(b === "alertname") - Number(a === "alertname"));
  return ofType<Value[]>(
    PAIRS,
    entries.map(([Name, Value]) => ({ type: "template.Pair", fields: { Name, Value } })),
  );
}

const KV: NamedType<GoMap> = {
  name: "template.KV",
  text: (map) => pairsText(sortedPairs(map)),
  methods: (map) => ({
    SortedPairs: takes([], () => sortedPairs(map)),
    Names: takes([], () => column(sortedPairs(map), "Name")),
    Values: takes([], () => column(sortedPairs(map), "Value")),
    String: takes([], () => pairsText(sortedPairs(map))),
    Remove: takes(["[]string"], (names: string[]) =>
      keyValues(Object.fromEntries(Object.entries(map.entries).filter(([name]) => !names.includes(name))) as Labels),
    ),
  }),
};

const keyValues = (labels: Labels): GoMap => ofType(KV, new GoMap(labels, ""));

const withStatus = (alerts: Value[], status: string): Value[] =>
  ofType(
    { name: "[]template.Alert" },
    alerts.filter((alert) => (alert as GoObject).fields!.Status === status),
  );

const ALERTS: NamedType<Value[]> = {
  name: "template.Alerts",
  methods: (alerts) => ({
    Firing: takes([], () => withStatus(alerts, "firing")),
    Resolved: takes([], () => withStatus(alerts, "resolved")),
  }),
};

export const timeAt = (ms: number): GoObject => goTime(BigInt(Math.round(ms)) * 1_000_000n);

/** FNV-1a over the sorted labels, each name and value followed by the byte 255. */
function fingerprint(labels: Labels): string {
  let hash = 0xcbf29ce484222325n;
  for (const part of new GoMap(labels, "").sorted().flat()) {
    for (const byte of [...Buffer.from(part as string), 255])
      hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  }
  return hash.toString(16).padStart(16, "0");
}

// Few templates read the costly fields, so those are getters.
function alertData({ labels, annotations, firedAt, endedAt }: AlertInterval, isFiring: boolean, now: number): GoObject {
  return {
    type: "template.Alert",
    fields: {
      Status: isFiring ? "firing" : "resolved",
      Labels: keyValues(labels),
      Annotations: keyValues(annotations),
      get StartsAt() {
        return timeAt(firedAt ?? now);
      },
      get EndsAt() {
        return isFiring ? goTime(ZERO_TIME) : timeAt(endedAt ?? now);
      },
      GeneratorURL: GENERATOR_URL,
      get Fingerprint() {
        return fingerprint(labels);
      },
    },
  };
}

function common([first = {}, ...others]: Labels[]): Labels {
  return Object.fromEntries(
    Object.entries(first).filter(([name, value]) => others.every((other) => labelValue(other, name) === value)),
  );
}

/** Alertmanager orders a group by job, then by instance, then by how many labels there are, and then by those. */
function orderKey({ labels }: AlertInterval): string {
  const first = ["job", "instance"].map((name) => (labelValue(labels, name) ? `0${labels[name]}` : "1"));
  const entries = new GoMap(labels, "").sorted();
  return [...first, String(entries.length).padStart(4, "0"), ...entries.flat()].join("\0");
}

export function messageData({ at, route, firing, resolved }: Message, routeLabels: Labels = {}): GoObject {
  const all = [...firing, ...resolved];
  const ordered = all
    .map((alert, i) => ({ key: all.length > 1 ? orderKey(alert) : "", data: alertData(alert, i < firing.length, at) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));
  const { labels } = all[0]!;
  return {
    type: "*template.Data",
    fields: {
      Receiver: escapeRegex(route.receiver),
      Status: firing.length > 0 ? "firing" : "resolved",
      Alerts: ofType<Value[]>(
        ALERTS,
        ordered.map(({ data }) => data),
      ),
      NotificationReason: firing.length > 0 ? "first notification" : "all alerts resolved",
      GroupLabels: keyValues(route.groupBy === "all" ? labels : keepLabels(labels, route.groupBy)),
      CommonLabels: keyValues(common(all.map((alert) => alert.labels))),
      CommonAnnotations: keyValues(common(all.map((alert) => alert.annotations))),
      RouteLabels: keyValues(routeLabels),
      ExternalURL: ALERTMANAGER_URL,
    },
  };
}

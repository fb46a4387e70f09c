// The functions that Alertmanager, up to 0.35, adds to Go's.
import { MINUTE } from "../../../base/duration.js";
import { quote } from "../../promql/labels.js";
import { BUILTINS } from "../../template/builtins.js";
import { FUNCTIONS as PROMETHEUS } from "../../template/functions.js";
import { show } from "../../template/printf.js";
import { goDuration, goTime, parseTime, ZERO_TIME } from "../../template/time.js";
import {
  ANY_TYPE,
  failCall,
  type GoFunction,
  GoMap,
  type GoObject,
  goType,
  ofType,
  type TemplateHost,
  takes,
  takesMore,
  type Value,
} from "../../template/values.js";
import { isZone, offsetAt } from "../zones.js";
import { standIn } from "./built-in.js";
import { timeAt } from "./data.js";

export interface MessageHost extends TemplateHost {
  routeLabels: Record<string, string>;
}

const TEXT = "string";
const TIME = "time.Time";
const LIST = { name: "[]interface {}" };
export const SAFE_HTML = "template.HTML";

const NANOS: Record<string, number> = { ns: 1, us: 1e3, µs: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 };

const formatted = (layout: string, time: GoObject): string =>
  Reflect.apply(time.methods!.Format!.run, undefined, [layout]);

function inZone(name: string, { nanos }: GoObject): GoObject {
  const zone = name === "" || name === "Local" ? "UTC" : name;
  if (!isZone(zone)) failCall(`unknown time zone ${name}`);
  // Node doesn't have the zones' abbreviations.
  return goTime(nanos!, TIME, { name: zone, minutes: offsetAt(zone, Number(nanos! / 1_000_000n)) / MINUTE });
}

function addDuration(...args: Value[]): bigint {
  const span = args.find((arg) => typeof arg === "string");
  const time = args.find((arg) => goType(arg) === TIME) as GoObject | undefined;
  if (span === undefined || !time) failCall("it takes a duration, as text, and a time");
  if (!/^[-+]?(?:0|(?:[\d.]+(?:[nuµm]?s|m|h))+)$/.test(span)) failCall(`invalid duration ${quote(span)}`);
  const nanos = [...span.matchAll(/([\d.]+)([^\d.]+)/g)].reduce(
    (sum, [, count, unit]) => sum + Number(count) * NANOS[unit!]!,
    0,
  );
  return (time.nanos! + BigInt(Math.round(span.startsWith("-") ? -nanos : nanos) || 0)) / 1_000_000n;
}

function plain(value: Value): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (value instanceof GoMap) return Object.fromEntries(value.sorted().map(([key, inner]) => [key, plain(inner)]));
  if (typeof value !== "object") return typeof value === "bigint" ? Number(value) : (value ?? null);
  if (value.type === TIME) return formatted("2006-01-02T15:04:05.999999999Z07:00", value);
  if (!value.fields) return value.nanos === undefined ? value.text : Number(value.nanos);
  const tag = (name: string): string =>
    value.type === "template.Pair"
      ? name
      : name.replace("NotificationReason", "notification_reason").replace(/^./, (first) => first.toLowerCase());
  return Object.fromEntries(Object.entries(value.fields).map(([name, inner]) => [tag(name), plain(inner)]));
}

function urlUnescape(text: string): string {
  if (/%(?![\da-f]{2})/i.test(text)) failCall("invalid URL escape");
  return text
    .replaceAll("+", " ")
    .replace(/(?:%..)+/g, (bytes) => Buffer.from(bytes.replaceAll("%", ""), "hex").toString());
}

function dict(...values: Value[]): GoMap {
  if (values.length % 2) failCall("it needs a value for each key");
  const entries = values.flatMap((key, i) =>
    i % 2 ? [] : [[typeof key === "string" ? key : failCall("a key must be a string"), values[i + 1]]],
  );
  return new GoMap(Object.fromEntries(entries), undefined);
}

const SHARED = ["toUpper", "toLower", "match", "reReplaceAll", "humanizeDuration"];

const ALERTMANAGER: Record<string, GoFunction> = {
  ...BUILTINS,
  ...Object.fromEntries(SHARED.map((name) => [name, PROMETHEUS[name]!])),
  title: takes([TEXT], function (text: string) {
    return Reflect.apply(PROMETHEUS.title!.run, this, [text.toLowerCase()]);
  }),
  trimSpace: takes([TEXT], (text: string) => text.trim()),
  join: takes([TEXT, ANY_TYPE], (separator: string, list: Value = []) =>
    Array.isArray(list) ? list.map(show).join(separator) : failCall(`expected a list; got ${goType(list)}`),
  ),
  safeHtml: takes([TEXT], (text: string) => ({ type: SAFE_HTML, text })),
  safeUrl: takes([TEXT], (text: string) => ({ type: "template.URL", text })),
  urlUnescape: takes([TEXT], urlUnescape),
  stringSlice: takesMore([], (...values: Value[]) =>
    values.every((value) => typeof value === "string")
      ? ofType<Value[]>({ name: "[]string" }, values)
      : failCall("it takes only strings"),
  ),
  routeLabels: takes([TEXT], function (name: string) {
    return new GoMap((this as MessageHost).routeLabels, "").get(name);
  }),
  date: takes([TEXT, TIME], formatted),
  tz: takes([TEXT, TIME], inZone),
  now: takes([], function () {
    return timeAt(this.at);
  }),
  since: takes([TIME], function (time: GoObject) {
    return goDuration(timeAt(this.at).nanos! - time.nanos!);
  }),
  addDuration: takes([ANY_TYPE, ANY_TYPE], addDuration),
  toDate: takes([TEXT, TEXT], (layout: string, text: string) => goTime(parseTime(layout, text) ?? ZERO_TIME)),
  mustToDate: takes([TEXT, TEXT], (layout: string, text: string) =>
    goTime(parseTime(layout, text) ?? failCall(`${quote(text)} is no time in the layout ${quote(layout)}`)),
  ),
  toJson: takes([ANY_TYPE], (value: Value) =>
    JSON.stringify(plain(value)).replace(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`),
  ),
  base64encode: takes([TEXT], (text: string) =>
    Buffer.from(text).toString("base64").replaceAll("+", "-").replaceAll("/", "_"),
  ),
  base64decode: takes([TEXT], (text: string) =>
    /^[\w-]*={0,2}$/.test(text) && text.length % 4 === 0
      ? Buffer.from(text, "base64url").toString()
      : failCall("illegal base64 data"),
  ),
  list: takesMore([], (...values: Value[]) => ofType(LIST, values)),
  append: takesMore([LIST.name], (list: Value[], ...values: Value[]) => ofType(LIST, [...list, ...values])),
  dict: takesMore([], dict),
};

export const ALERTMANAGER_FUNCTIONS: ReadonlyMap<string, GoFunction> = new Map(Object.entries(ALERTMANAGER));

/** What Mimir's own functions give depends on its settings. */
export const MIMIR_FUNCTIONS: ReadonlyMap<string, GoFunction> = new Map([
  ...ALERTMANAGER_FUNCTIONS,
  ...["tenantID", "grafanaExploreURL", "queryFromGeneratorURL"].map(
    (name) => [name, takesMore([], () => standIn(name))] as const,
  ),
]);

// The functions that Prometheus adds to Go's.
import { parseDuration } from "../../base/duration.js";
import { PromqlError } from "../promql/error.js";
import { quote } from "../promql/labels.js";
import { compileRegex, type Regex } from "../promql/regex.js";
import type { PrometheusMajor } from "../promql/series.js";
import { BUILTINS, queryEscape } from "./builtins.js";
import { HUMANIZERS } from "./humanize.js";
import {
  compareGoStrings,
  failCall,
  type GoFunction,
  GoMap,
  type GoObject,
  SAMPLE,
  SAMPLES,
  type TemplateHost,
  takes,
  takesMore,
  type Value,
} from "./values.js";

const TEXT = "string";
const SINCE_3 = ["toDuration", "now", "urlQueryEscape"];

const labelOf = (name: string, sample: GoObject): string => (sample.fields!.Labels as GoMap).get(name) as string;

/** A bad pattern or query is an error of the call. */
function attempt<T>(run: () => T): T {
  try {
    return run();
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof PromqlError) failCall(error.message);
    throw error;
  }
}

const regex = (pattern: string): Regex => attempt(() => compileRegex(pattern, { anchored: false, dotAll: false }));

function query(this: TemplateHost, text: string): GoObject[] {
  return attempt(() => this.query(text)).map(({ labels, value }) => ({
    type: SAMPLE,
    fields: { Labels: new GoMap(labels, ""), Value: value },
  }));
}

function splitHostPort(address: string): { host: string; port: string } {
  const match = /^(?:\[([^[\]]*)\]|([^:[\]]*)):([^:[\]]*)$/.exec(address);
  return { host: match ? (match[1] ?? match[2]!) : address, port: match?.[3] ?? "" };
}

function stripDomain(address: string): string {
  const { host, port } = splitHostPort(address);
  if (process.getBuiltinModule("node:net").isIP(host)) return address;
  return host.split(".")[0] + (port && `:${port}`);
}

/** Go maps one character to one, so `ß` stays. */
function mapCase(text: string, characters: RegExp, change: (character: string) => string): string {
  return text.replace(characters, (character) => ([...change(character)].length === 1 ? change(character) : character));
}

const upper = (character: string): string => character.toUpperCase();

/** Version 3 follows Unicode's idea of a word, which may hold an apostrophe or a dot, and begin with digits. */
function title(this: TemplateHost, text: string): string {
  if (this.major === 2) return mapCase(text, /(?<!\w|[^\s\p{ASCII}])./gu, upper);
  return text.replace(/[\p{L}\p{N}\p{M}_]+(?:['’.:·][\p{L}\p{N}\p{M}_]+)*/gu, (word) =>
    mapCase(word, /\p{Cased}/u, upper),
  );
}

function seconds(text: string): number {
  const ms = parseDuration(text.replace(/^-/, ""));
  if (ms === undefined) failCall(text === "" ? "empty duration string" : `not a valid duration string: ${quote(text)}`);
  return (text.startsWith("-") ? -ms : ms) / 1000;
}

const link = (tab: number): GoFunction =>
  takes([TEXT], (expr: string) => `/graph?g0.expr=${queryEscape(expr)}&g0.tab=${tab}`);

export const FUNCTIONS: Record<string, GoFunction> = {
  ...BUILTINS,
  ...HUMANIZERS,
  query: takes([TEXT], query),
  first: takes([SAMPLES], (samples: GoObject[]) => samples[0] ?? failCall("first() called on vector with no elements")),
  label: takes([TEXT, SAMPLE], labelOf),
  value: takes([SAMPLE], (sample: GoObject) => sample.fields!.Value),
  strvalue: takes([SAMPLE], (sample: GoObject) => labelOf("__value__", sample)),
  sortByLabel: takes([TEXT, SAMPLES], (name: string, samples: GoObject[]) =>
    samples.sort((a, b) => compareGoStrings(labelOf(name, a), labelOf(name, b))),
  ),
  args: takesMore(
    [],
    (...values: Value[]) => new GoMap(Object.fromEntries(values.map((value, i) => [`arg${i}`, value])), undefined),
  ),
  reReplaceAll: takes([TEXT, TEXT, TEXT], (pattern: string, by: string, text: string) =>
    regex(pattern).replaceAll(text, by),
  ),
  match: takes([TEXT, TEXT], (pattern: string, text: string) => regex(pattern).test(text)),
  safeHtml: takes([TEXT], (text: string) => text),
  title: takes([TEXT], title),
  toUpper: takes([TEXT], (text: string) => mapCase(text, /./gu, upper)),
  toLower: takes([TEXT], (text: string) => mapCase(text, /./gu, (character) => [...character.toLowerCase()][0]!)),
  graphLink: link(0),
  tableLink: link(1),
  urlQueryEscape: takes([TEXT], queryEscape),
  stripPort: takes([TEXT], (address: string) => splitHostPort(address).host),
  stripDomain: takes([TEXT], stripDomain),
  parseDuration: takes([TEXT], seconds),
  now: takes([], function () {
    return this.at / 1000;
  }),
  externalURL: takes([], function () {
    return this.externalUrl;
  }),
  pathPrefix: takes([], function () {
    return URL.parse(this.externalUrl)?.pathname.replace(/\/$/, "") ?? "";
  }),
};

export const FUNCTIONS_BY_MAJOR: Record<PrometheusMajor, ReadonlyMap<string, GoFunction>> = {
  2: new Map(Object.entries(FUNCTIONS).filter(([name]) => !SINCE_3.includes(name))),
  3: new Map(Object.entries(FUNCTIONS)),
};

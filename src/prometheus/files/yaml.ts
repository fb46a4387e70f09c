// The reader for Prometheus's and Alertmanager's files. It has to be as lenient as Go's, which `yaml` is not.
import { FAILSAFE_SCHEMA, loadAll, Type, types, YAMLException } from "js-yaml";
import type { Located, Path } from "../../base/document.js";
import { findAliasProblem } from "../../base/extent.js";
import { LIMITS } from "../../base/limits.js";
import { ODD_BREAKS } from "../../base/odd-characters.js";
import { type Damage, damageError, findCauseNear, findMisreading, oddAt, structuralLines } from "../../base/pasted.js";
import { placesIn } from "../../base/places.js";
import { InputError, type Place } from "../../base/problem.js";
import type { Source } from "../../base/read.js";
import { unrenderedTemplate } from "./unrendered.js";
import { type Listener, type YamlSpan, YamlSpans } from "./yaml-spans.js";

declare module "js-yaml" {
  const types: Record<"null" | "merge", Type>;
}

/** Every scalar is the text that was typed (`1.0`, `on`, `007`), as Go reads it into a string field, or null. */
export type YamlValue = string | null | YamlValue[] | YamlMap;
export type YamlMap = { [key: string]: YamlValue };

const anyTag = (kind: "scalar" | "sequence" | "mapping"): Type => new Type("", { kind, multi: true });

const OPTIONS = {
  schema: FAILSAFE_SCHEMA.extend({
    implicit: [types.null, types.merge],
    explicit: [anyTag("scalar"), anyTag("sequence"), anyTag("mapping")],
  }),
  maxDepth: LIMITS.nesting,
  maxTotalMergeKeys: LIMITS.yamlValues,
};

/** Go reads YAML 1.1, in which these end a line. */
const GO_BREAKS = new RegExp(`[${ODD_BREAKS}]`, "g");

/** YAML text: a file, or a string inside another. Positions cost a second parse, so they wait until one is asked for. */
interface Origin {
  file: string;
  text: string;
  placeAt(span: YamlSpan): Place;
  spans?: YamlSpans;
}

export function isMap(value: unknown): value is YamlMap {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A value in a document, with the way back to its line. */
export class Yaml implements Located<YamlValue | undefined> {
  constructor(
    readonly value: YamlValue | undefined,
    private readonly origin: Origin,
    /** From the list of documents down. */
    readonly path: Path,
  ) {}

  get file(): string {
    return this.origin.file;
  }

  /** The value further in. It is undefined where the document has none. */
  at(...path: Path): Yaml {
    let value = this.value;
    for (const step of path) {
      value = typeof value === "object" && value && Object.hasOwn(value, step) ? Reflect.get(value, step) : undefined;
    }
    return new Yaml(value, this.origin, [...this.path, ...path]);
  }

  /** The key or the item at `path`, or its nearest ancestor that the file has. */
  placeOf(path: Path = []): Place {
    return this.origin.placeAt(this.spans().entry([...this.path, ...path]));
  }

  /** Characters `from` to `to` of this string, wherever quoting and folding put them. Carets stop at the line's end. */
  placeIn(from = 0, to = Number.POSITIVE_INFINITY): Place {
    return this.origin.placeAt(this.spans().inside(this.path, { from, to }));
  }

  /** Of a value with no escape in it. The search spares most files the second parse. */
  isQuoted(): boolean {
    const mayBe = [`"${this.value}"`, `'${this.value}'`].some((quoted) => this.origin.text.includes(quoted));
    return mayBe && this.spans().isQuoted(this.path);
  }

  /** The documents that this string holds, as it stands or once decoded to `text`. Their places are in the outer file. */
  embedded(text: string): Yaml[] {
    const placeAt = ({ from, to }: YamlSpan): Place => (text === this.value ? this.placeIn(from, to) : this.placeOf());
    return documentsOf({ file: this.file, text, placeAt });
  }

  private spans(): YamlSpans {
    const { text } = this.origin;
    this.origin.spans ??= new YamlSpans(text, (listener: Listener) => loadAll(text, null, { ...OPTIONS, listener }));
    return this.origin.spans;
  }
}

/** The documents of a file, without the empty ones. */
export function parseDocuments(source: Source): Yaml[] {
  const text = source.text.replace(/^\ufeff/, "");
  return documentsOf({ file: source.file, text, placeAt: placesIn(source.file, text) });
}

function documentsOf({ file, text: typed, placeAt }: Origin): Yaml[] {
  const origin = { file, text: typed.replace(GO_BREAKS, "\n"), placeAt };
  const damage = findRefusedByGo(typed) ?? findMisreading(origin.text);
  if (damage) throw damageError(damage, placeAt);
  let documents: YamlValue[];
  try {
    documents = loadAll(origin.text, null, OPTIONS) as YamlValue[];
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const from = error.mark?.position ?? 0;
    const template = unrenderedTemplate(origin.text, placeAt, { broken: true });
    if (template) throw new InputError(template);
    const problem = { message: `invalid YAML: ${error.reason}`, next: adviceOn(error, origin.text) };
    // The parser may notice only on the line after.
    const lineBefore = Math.max(0, typed.lastIndexOf("\n", from - 1));
    const cause = findCauseNear(typed, from) ?? findCauseNear(typed, lineBefore);
    throw damageError(cause ?? { from, problem }, placeAt);
  }
  const flaw = origin.text.includes("&") && findAliasProblem(documents);
  if (flaw) throw new InputError({ ...origin.placeAt({ from: 0, to: 1 }), ...flaw });
  return documents.map((value, index) => new Yaml(value, origin, [index])).filter(({ value }) => value !== null);
}

/** What Go's parser refuses, and this library would let by. */
function findRefusedByGo(text: string): Damage | undefined {
  const control = text.search(/(?![\t\n\r\u0085])\p{Cc}|[\ufffe\uffff]/u);
  if (control >= 0) return oddAt(text, control);
  if (!text.includes("\t")) return undefined;
  let previous = "";
  for (const { from, text: line, scalarColumn } of structuralLines(text)) {
    // A flow collection may hold tabs, and its lines have quoted keys or end in commas.
    const isAfterScalar = scalarColumn < Infinity && /^[ -]*\w[^#]*[^,#]$/.test(previous);
    if (isAfterScalar && /^ *\t[ \t]*(#|$)/.test(line)) return oddAt(text, from + line.indexOf("\t"));
    previous = line;
  }
  return undefined;
}

function adviceOn({ reason, mark }: YAMLException, text: string): string {
  if (reason.startsWith("duplicated")) return 'Remove one of the two, or start a new item with "- ".';
  const line = text.split(/\r\n?|\n/)[mark?.line] ?? "";
  return /^[\s-]*\w+: +(\{|[^"'|>[#].*: )/.test(line)
    ? "Put the value in quotes if it starts with a brace, or holds a colon and a space."
    : "Check the indentation, quotes and brackets at or just before this line.";
}

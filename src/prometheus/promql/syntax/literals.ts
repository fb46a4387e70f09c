import { parseDuration, SECOND } from "../../../base/duration.js";
import { onlyInVersion3, PromqlError, type Span } from "../error.js";
import { parseFloat64 } from "../floats.js";
import { ESCAPES } from "../labels.js";
import type { PrometheusMajor } from "../series.js";

/** Go counts durations in 64-bit nanoseconds. */
const LONGEST_DURATION = 2 ** 63 / 1e6;

function unitDuration(text: string, span: Span): number | undefined {
  const ms = text === "0" ? undefined : parseDuration(text);
  return ms === undefined ? undefined : inRange(ms, span);
}

function inRange(ms: number, span: Span): number {
  if (!(Math.abs(ms) <= LONGEST_DURATION)) throw new PromqlError("duration out of range", span);
  return ms;
}

/** An unsigned number. In version 3 a duration is one too, in seconds. */
export function readNumber(text: string, span: Span, major: PrometheusMajor): number {
  const ms = unitDuration(text, span);
  if (major === 2 && ms !== undefined) throw onlyInVersion3("a duration in place of a number", span);
  if (major === 2 && text.includes("_")) throw onlyInVersion3("an underscore in a number", span);
  if (ms !== undefined) return Math.floor(ms / SECOND) + (ms % SECOND) / SECOND;
  const digits = text.replaceAll("_", "");
  const integer = /^0([0-7]+|x[\da-f]+)$/i.test(digits) ? Number(digits.replace(/^0(?=\d)/, "0o")) : Infinity;
  const value = integer <= 2 ** 63 ? integer : parseFloat64(digits);
  if (value === undefined) throw new PromqlError(`error parsing number: ${text} is out of range`, span);
  return value;
}

/** Milliseconds. In version 3 a bare number counts seconds. */
export function readDuration(text: string, span: Span, major: PrometheusMajor): number {
  const ms = unitDuration(text, span);
  if (ms !== undefined) return ms;
  if (major === 2) throw onlyInVersion3("a duration without a unit", span);
  return Math.trunc(Math.round(inRange(readNumber(text, span, major) * SECOND, span) * 1e6) / 1e6);
}

const STRING_PART = /[^\\]+|\\(?:([0-3][0-7]{2})|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|([\s\S]?))/g;

export function readString(text: string, span: Span): string {
  const mark = text[0]!;
  const body = text.slice(1, -1);
  if (mark === "`" || !body.includes("\\")) return body;
  // Octal and \x escapes stand for bytes, several of which may make one character.
  const bytes = [...body.matchAll(STRING_PART)].map(
    ({ 0: part, 1: octal, 2: hex, 3: short, 4: long, 5: letter, index }) => {
      if (!part.startsWith("\\")) return Buffer.from(part);
      if (octal ?? hex) return Buffer.of(octal ? Number.parseInt(octal, 8) : Number.parseInt(hex!, 16));
      const code = Number.parseInt(short ?? long ?? "", 16);
      if (code < 0xd800 || (code > 0xdfff && code <= 0x10ffff)) return Buffer.from(String.fromCodePoint(code));
      const meaning = letter === mark ? mark : ESCAPES.get(letter ?? "");
      if (meaning !== undefined) return Buffer.from(meaning);
      const from = span.from + 1 + index;
      const hint = "Double the backslash, or put the text in `backticks`.";
      throw new PromqlError(`unknown escape sequence ${part}`, { from, to: from + part.length }, hint);
    },
  );
  return Buffer.concat(bytes).toString();
}

import { createRequire } from "node:module";

type Test = RegExp | ((text: string) => boolean);

function padded(head: string, tail = ""): (length: number) => string {
  return (length) => head + "a".repeat(Math.max(1, length - head.length - tail.length)) + tail;
}

/** For each string format that ajv asserts, one ordinary value, of about the given length where that can vary. */
const SAMPLES = new Map<string, (length: number) => string>([
  ["date", () => "2027-01-01"],
  ["time", () => "10:00:00Z"],
  ["iso-time", () => "10:00:00Z"],
  ["date-time", () => "2027-01-01T10:00:00Z"],
  ["iso-date-time", () => "2027-01-01T10:00:00Z"],
  ["duration", () => "P1D"],
  ["uuid", () => "123e4567-e89b-42d3-a456-426614174000"],
  ["ipv4", () => "192.0.2.1"],
  ["ipv6", () => "2001:db8::1"],
  ["byte", () => "ZXhhbXBsZQ=="],
  ["email", padded("", "@example.com")],
  ["hostname", padded("", ".example.com")],
  ["uri", padded("https://example.com/")],
  ["url", padded("https://example.com/")],
  ["uri-reference", padded("/")],
  ["uri-template", padded("/")],
  ["regex", padded("")],
  ["json-pointer", padded("/")],
  ["json-pointer-uri-fragment", padded("#/")],
  ["relative-json-pointer", padded("0/")],
]);

export function isAsserted(format: unknown): format is string {
  return SAMPLES.has(format as string);
}

/** Other values that are just as ordinary, and that a narrower pattern may leave out. */
const VARIANTS = new Map([
  ["date", ["1969-12-31"]],
  ["date-time", ["1969-12-31T23:59:59.123Z"]],
  ["uuid", ["123e4567-e89b-12d3-a456-426614174000", "123E4567-E89B-42D3-A456-426614174000"]],
  ["email", ["First.Last+1@mail.example.org"]],
  ["uri", ["http://example.org:8080/a?b=c#d"]],
  ["url", ["http://example.org:8080/a?b=c#d"]],
]);

export function formatSamples(format: string, length: number): string[] {
  return [SAMPLES.get(format)!(length), ...(VARIANTS.get(format) ?? [])];
}

/** Patterns for some of the ordinary values of a format, to meet another pattern with. */
const SHAPES = new Map([
  ["date", "^20\\d\\d-(0[1-9]|1[0-2])-(0[1-9]|1\\d|2[0-8])$"],
  ["date-time", "^20\\d\\d-(0[1-9]|1[0-2])-(0[1-9]|1\\d|2[0-8])T1\\d:[0-5]\\d:[0-5]\\d(\\.\\d+)?(Z|[+-]0\\d:00)$"],
  ["uuid", "^[\\da-fA-F]{8}(-[\\da-fA-F]{4}){3}-[\\da-fA-F]{12}$"],
  ["email", "^\\w+([.+-]\\w+)*@[a-z\\d]+([.-][a-z\\d]+)*\\.[a-z]{2,}$"],
  ["hostname", "^[a-z\\d]+([.-][a-z\\d]+)*$"],
  ["uri", "^[a-z][a-z\\d+]*:(//[a-z\\d]+([.-][a-z\\d]+)*)?[\\w/.?=-]+$"],
]);

export function formatPatterns(formats: string[]): string[] {
  return formats.flatMap((format) => SHAPES.get(format) ?? []);
}

let tests: Record<string, Test | { validate: Test }> | undefined;

export function hasFormat(format: string, text: string): boolean {
  tests ??= createRequire(import.meta.url)("ajv-formats/dist/formats.js").fullFormats;
  const definition = tests![format]!;
  const test = "validate" in definition ? definition.validate : definition;
  return test instanceof RegExp ? test.test(text) : test(text);
}

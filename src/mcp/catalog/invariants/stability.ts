// What must never change a digest.
import fc from "fast-check";
import { hashItems } from "../digest.js";
import type { Tool } from "../tool.js";
import {
  catalogs,
  fieldContents,
  filled,
  holdsText,
  type JsonStyle,
  KNOWN_FIELDS,
  toolWith,
  writeJson,
} from "./generators.js";
import { type Case, type Invariant, makeCase } from "./invariant.js";
import { withArguments } from "./realistic.js";

function respelled(tools: Tool[], spelling: JsonStyle): Case {
  return { inputs: [JSON.stringify({ tools }), writeJson({ tools }, spelling)] };
}

const REVERSED: JsonStyle = { keys: (keys) => keys.toReversed() };
const ROTATED: JsonStyle = { keys: (keys) => [...keys.slice(1), ...keys.slice(0, 1)] };
const SPACED: JsonStyle = { space: " \r\n\t" };
const ESCAPED: JsonStyle = {
  string: (text) => `"${text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)}"`,
};
const WITH_POINT: JsonStyle = { number: (value) => String(value).replace(/^-?\d+$/, "$&.0") };
const WITH_EXPONENT: JsonStyle = { number: (value) => value.toExponential().toUpperCase() };

export function stabilityInvariants(fields: readonly string[]): Invariant[] {
  const structured = fields.filter((field) => !holdsText(field));
  const holding = (field: string, content: unknown): Tool[] => [toolWith({ [field]: filled(field, content) })];
  const named = (...names: string[]): Tool[] => names.map((name) => toolWith({ name }));
  const spelt = (...spellings: JsonStyle[]): fc.Arbitrary<Case> =>
    fc.tuple(catalogs(), fc.constantFrom(...spellings)).map(([tools, spelling]) => respelled(tools, spelling));
  const dropped = KNOWN_FIELDS.filter((field) => !fields.includes(field));
  const deep = structured[0] ?? "inputSchema";
  const invariants: Omit<Invariant, "expects">[] = [
    {
      name: "repeatable",
      about: "The same input gives the same digest",
      examples: [makeCase([], []), makeCase(named("a"), named("a"))],
      cases: catalogs().map((tools) => makeCase(tools, tools)),
    },
    {
      name: "tool-order",
      about: "The order of the tools doesn't matter",
      examples: [makeCase(named("a", "b"), named("b", "a")), makeCase(named("a", "A"), named("A", "a"))],
      cases: fc.tuple(catalogs(2), fc.nat(3)).map(([tools, turn]) => {
        const cut = 1 + (turn % (tools.length - 1));
        return makeCase(tools, [...tools.slice(cut), ...tools.slice(0, cut)]);
      }),
    },
    {
      name: "key-order",
      about: "The order of keys doesn't matter, at any depth",
      examples: [
        named("a"),
        ...structured.map((field) => holding(field, { a: 1, b: 2 })),
        withArguments({ a: {}, b: {} }),
        holding(deep, [{ a: 1, A: 2 }]),
        holding(deep, { a: { a: [[{ a: { a: { a: { a: { a: 1, b: 2 } } } } }]] } }),
      ].map((tools) => respelled(tools, REVERSED)),
      cases: spelt(REVERSED, ROTATED),
    },
    {
      name: "whitespace",
      about: "Whitespace between tokens and the way a string is escaped don't matter",
      examples: [respelled(named("a"), SPACED), respelled(named("a"), ESCAPED)],
      cases: spelt(SPACED, ESCAPED),
    },
    {
      name: "number-spelling",
      about: "1, 1.0 and 1E+0 are one number",
      examples: [respelled(holding(deep, 1), WITH_POINT), respelled(holding(deep, 100), WITH_EXPONENT)],
      cases: spelt(WITH_POINT, WITH_EXPONENT),
    },
  ];
  if (dropped.length > 0) {
    invariants.push({
      name: "dropped-fields",
      about: `Fields outside the projection don't matter: ${dropped.join(", ")}`,
      examples: dropped.map((field) => makeCase(named("a"), holding(field, "b"))),
      cases: fc
        .tuple(
          catalogs(),
          fc.oneof(...dropped.map((field) => fieldContents(field).map((it) => ({ [field]: filled(field, it) })))),
        )
        .map(([[first, ...rest], extra]) => makeCase([first!, ...rest], [{ ...first!, ...extra }, ...rest])),
    });
  }
  return invariants.map((invariant) => ({ ...invariant, expects: "same" }));
}

export function exactInvariant(fields: readonly string[]): Invariant {
  const exactly = (tools: Tool[]): Case => ({ ...makeCase(tools), digest: hashItems(tools, fields) });
  const holding = (content: unknown): Tool[] => [toolWith({ inputSchema: filled("inputSchema", content) })];
  return {
    name: "exact",
    about: "The digest is the one that mcp-firedrill computes",
    expects: "exact",
    examples: [
      [],
      [toolWith()],
      ["a", "B", "_", "\ufb33", "😀"].map((name) => toolWith({ name })),
      ["b", "a"].map((description) => toolWith({ description })),
      holding({ 2: 0, 10: 0, a: 0, B: 0, "\ufb33": 0, "😀": 0 }),
      holding([1e21, 1e20, 1e-7, 0.000001, 0.1 + 0.2]),
      holding('é</>&\u2028\u007f\u001f\n"\\'),
      holding(JSON.parse('{"__proto__": 1, "toJSON": 2}')),
    ].map(exactly),
    cases: catalogs().map(exactly),
  };
}

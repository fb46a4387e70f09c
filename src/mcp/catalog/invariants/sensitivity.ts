// What must always change a digest.
import fc from "fast-check";
import { canonical, hashItems } from "../digest.js";
import type { Tool } from "../tool.js";
import { catalogs, fieldContents, filled, holdsText, numbers, texts, toolWith, values } from "./generators.js";
import { type Case, type Invariant, makeCase } from "./invariant.js";
import { REAL_CHANGES, REAL_REORDERINGS } from "./realistic.js";

type Pair = [unknown, unknown];

const LONG = "a".repeat(5000);

/** Different strings that a careless digest takes for one. */
const CLOSE_STRINGS: Pair[] = [
  ["a", "A"],
  ["a", "a "],
  ["a", " a"],
  ["a", "a\u200b"],
  ["a b", "a  b"],
  ["a b", "a\nb"],
  ["a\nb", "a\r\nb"],
  ["é", "e\u0301"],
  ["é", "è"],
  ["é", "ǩ"],
  ["\ufb01", "fi"],
  ["😀", "😁"],
  [`${LONG}a`, `${LONG}b`],
];

const CLOSE_NUMBERS: Pair[] = [
  [1, -1],
  [1, 1.25],
  [1, 1 + Number.EPSILON],
  [0, 1e-300],
  [1, 2 ** 32 + 1],
  [2 ** 53 - 1, 2 ** 53 - 2],
];

const CLOSE_TYPES: Pair[] = [
  [1, "1"],
  [1, true],
  [true, "true"],
  [0, false],
  [0, null],
  [null, ""],
  [[], {}],
  [{}, { a: null }],
  [{}, { a: false }],
  [{}, { a: [] }],
  [["a", "b"], ["a,b"]],
  [[1], [[1]]],
];

/** Keys that are dropped from a tool mean something inside one of its fields. */
const INNER_CHANGES: Pair[] = [
  ...["_meta", "icons", "description", "title", "$schema"].map((key): Pair => [{}, { [key]: "a" }]),
  [{ a: 1 }, { A: 1 }],
  [1, 2].map((leaf) => ({ a: { a: [{ a: { a: { a: { a: { a: { a: { a: leaf } } } } } } }] } })) as Pair,
];

export function sensitivityInvariants(fields: readonly string[]): Invariant[] {
  const structured = fields.filter((field) => !holdsText(field));
  const prose = fields.find((field) => field === "description") ?? fields.find((field) => field !== "name");
  const holding = (field: string, pair: Pair, [first = toolWith(), ...rest]: Tool[] = []): Tool[][] =>
    pair.map((content) => [{ ...first, [field]: filled(field, content) }, ...rest]);
  const within = (field: string | undefined, pairs: Pair[]): Tool[][][] =>
    field ? pairs.map((pair) => holding(field, pair)) : [];
  const anywhere = (spots: readonly string[], pairs: (field: string) => fc.Arbitrary<Pair>): fc.Arbitrary<Tool[][]> =>
    fc.oneof(
      ...spots.map((field) => fc.tuple(pairs(field), catalogs()).map(([it, tools]) => holding(field, it, tools))),
    );
  const differs = ([a, b]: Tool[][]): boolean => hashItems(a!, fields) !== hashItems(b!, fields);
  const invariant = (name: string, about: string, examples: Tool[][][], cases: fc.Arbitrary<Tool[][]>): Invariant => {
    const toCase = (pair: Tool[][]): Case => makeCase(...pair);
    return {
      name,
      about,
      expects: "different",
      examples: examples.filter(differs).map(toCase),
      cases: cases.filter(differs).map(toCase),
    };
  };
  const many = Array.from({ length: 300 }, (_, index) => toolWith({ name: `a${1000 + index}` }));
  const crossed = (...words: string[]): Tool[] =>
    ["a", "b"].map((name, index) => toolWith(prose ? { name, [prose]: filled(prose, words[index]) } : { name }));

  const invariants = [
    invariant(
      "kept-fields",
      `Any change to a field of the projection matters: ${fields.join(", ")}`,
      [
        ...fields.map((field) => holding(field, ["a", "b"])),
        ...within(structured[0], INNER_CHANGES),
        ...REAL_CHANGES,
        [[toolWith()], [toolWith({ description: "" })]],
      ],
      anywhere(fields, (field) => fc.tuple(fieldContents(field), fieldContents(field))),
    ),
    invariant(
      "tool-set",
      "Every tool counts, with its own fields",
      [
        [[], [toolWith()]],
        [crossed("x", "y"), crossed("y", "x")],
        [many, many.slice(0, -1)],
      ],
      catalogs().map((tools) => [tools, tools.slice(0, -1)]),
    ),
    invariant(
      "distinct-strings",
      "Strings that differ in case, spacing or Unicode form stay different",
      [
        ...within(prose, CLOSE_STRINGS),
        ...within("name", [CLOSE_STRINGS[0]!, ["a-b", "a_b"]]),
        ...within("title", [CLOSE_STRINGS[1]!]),
        ...within(structured[0], [
          ["E ", "E"],
          ["E", "e"],
          ["é", "e\u0301"],
        ]),
        [[toolWith({ title: "a", description: "bc" })], [toolWith({ title: "ab", description: "c" })]],
      ],
      anywhere(fields, (field) =>
        fc
          .tuple(
            field === "name" ? fc.constant("") : texts,
            fc.constantFrom(...CLOSE_STRINGS.slice(0, field === "name" ? 1 : -1)),
          )
          .map(([head, [a, b]]) => [head + a, head + b]),
      ),
    ),
  ];
  if (structured.length === 0) return invariants;
  return [
    ...invariants,
    invariant(
      "array-order",
      "The order and number of an array's items matter",
      [
        ...within(structured[0], [
          [
            [1, 2],
            [2, 1],
          ],
          [
            [{ a: 1 }, { a: 2 }],
            [{ a: 2 }, { a: 1 }],
          ],
          [["a"], ["a", "a"]],
        ]),
        ...REAL_REORDERINGS,
      ],
      anywhere(structured, () =>
        fc.uniqueArray(values, { minLength: 2, maxLength: 3, selector: canonical }).map((it) => [it, it.toReversed()]),
      ),
    ),
    invariant(
      "distinct-numbers",
      "Numbers that differ, however little, stay different",
      within(structured[0], CLOSE_NUMBERS),
      anywhere(structured, () =>
        numbers.map((it) => [it, it === 0 ? Number.MIN_VALUE : it * (1 + 2 * Number.EPSILON)]),
      ),
    ),
    invariant(
      "distinct-types",
      'Values of different types stay different, such as 1, "1" and true, or null and nothing',
      within(structured[0], CLOSE_TYPES),
      anywhere(structured, () => values.map((it) => [it, canonical(it)])),
    ),
  ];
}

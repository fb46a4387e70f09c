// Random schemas over a world so small that random values often tell two of them apart.
import fc from "fast-check";

const key = fc.constantFrom("a", "b", "c");
const scalar = fc.constantFrom(null, true, false, -1, 0, 1, 2, 3, 4, 0.5, 1.5, "", "a", "b", "ab", "ba", "abc", "1");
const small = fc.nat(3);
const type = fc.constantFrom("string", "integer", "number", "boolean", "null", "object", "array");
const plain = { noNullPrototype: true };

export const value = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom("a", "b", "c", "d", "ab"), tie("value"), { maxKeys: 3, ...plain }),
  ),
})).value;

const one = (keyword, arbitrary) => arbitrary.map((it) => ({ [keyword]: it }));
const pattern = fc.constantFrom("^a", "b$", "^[ab]+$", "^[a-z]*$", "\\d", "^(?!a)", "^(a|ab)$", "\\bb");

export const { schema, keyword } = fc.letrec((tie) => {
  const inner = tie("schema");
  const guarded = fc.oneof(
    { weight: 5, arbitrary: inner },
    { weight: 1, arbitrary: fc.constant({ $ref: "#/$defs/it" }) },
  );
  const several = fc.array(inner, { minLength: 1, maxLength: 3 });
  const leaf = fc.oneof(
    { weight: 5, arbitrary: one("type", type) },
    one("type", fc.uniqueArray(type, { minLength: 2, maxLength: 3 })),
    one("enum", fc.uniqueArray(scalar, { minLength: 1, maxLength: 3 })),
    one("const", value),
    ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"].map((name) => one(name, small)),
    ...["Length", "Items", "Properties"].flatMap((name) => [one(`min${name}`, small), one(`max${name}`, small)]),
    one("multipleOf", fc.constantFrom(0.5, 1, 2, 4)),
    one("pattern", pattern),
    one("uniqueItems", fc.boolean()),
    { weight: 2, arbitrary: one("required", fc.uniqueArray(key, { maxLength: 2 })) },
    one("dependentRequired", fc.dictionary(key, fc.uniqueArray(key), { maxKeys: 1, ...plain })),
  );
  return {
    keyword: fc.oneof(
      { maxDepth: 3, depthIdentifier: "schema" },
      { weight: 10, arbitrary: leaf },
      // Every object describes the same keys, since a key that only the receiver describes is assumed not to be sent.
      { weight: 3, arbitrary: one("properties", fc.record({ a: guarded, b: guarded }, plain)) },
      one("additionalProperties", fc.oneof(fc.constant(false), guarded)),
      one("patternProperties", fc.dictionary(pattern, inner, { maxKeys: 1, ...plain })),
      one("propertyNames", one("pattern", pattern)),
      one("items", guarded),
      one("prefixItems", several),
      ...["allOf", "anyOf", "oneOf"].map((name) => one(name, several)),
      one("not", inner),
      fc
        .tuple(inner, inner, inner)
        .map((it) => Object.fromEntries(["if", "then", "else"].map((name, i) => [name, it[i]]))),
    ),
    schema: fc
      .array(tie("keyword"), { maxLength: 3, depthIdentifier: "schema" })
      .map((all) => Object.assign({}, ...all)),
  };
});

/** An argument `x` of that schema, which may refer to itself. */
export const rooted = (it) => ({
  type: "object",
  properties: { x: { $ref: "#/$defs/it" } },
  required: ["x"],
  $defs: { it },
});

const LISTS = ["allOf", "anyOf", "oneOf", "prefixItems"];
const SINGLES = ["items", "additionalProperties", "not", "if", "then", "else"];

/** Rebuilds a schema from the leaves up. */
export function rewrite(it, edit) {
  if (typeof it !== "object") return it;
  const inner = (child) => rewrite(child, edit);
  const entries = Object.entries(it).map(([name, held]) => {
    if (LISTS.includes(name)) return [name, held.map(inner)];
    if (name === "properties") return [name, Object.fromEntries(Object.entries(held).map(([k, v]) => [k, inner(v)]))];
    return [name, SINGLES.includes(name) ? inner(held) : held];
  });
  return edit(Object.fromEntries(entries));
}

const withPart = (it, part) => ({ ...it, allOf: [...(it.allOf ?? []), part] });

/** Edits that keep a schema's meaning. */
export const RESPELLINGS = [
  (it) => it,
  (it) => Object.fromEntries(Object.entries(it).reverse()),
  (it) => ({ allOf: [it] }),
  (it) => ({ anyOf: [{ not: {} }, it] }),
  (it) => ({ oneOf: [it] }),
  ({ type, ...it }) => (type ? withPart(it, { anyOf: [type].flat().map((name) => ({ type: name })) }) : it),
  ({ enum: all, ...it }) => (all ? withPart(it, { oneOf: all.map((one) => ({ const: one })) }) : it),
  ({ required, ...it }) => (required ?? []).reduce((whole, name) => withPart(whole, { required: [name] }), it),
  (it) => (it.anyOf ? { ...it, anyOf: it.anyOf.toReversed() } : it),
  (it) => (it.oneOf ? { ...it, oneOf: it.oneOf.toReversed() } : it),
  (it) => ({ additionalProperties: true, ...it }),
  ({ dependentRequired, ...it }) => (dependentRequired ? { ...it, dependencies: dependentRequired } : it),
];

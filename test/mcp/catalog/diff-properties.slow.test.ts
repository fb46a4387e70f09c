import fc from "fast-check";
import { expect, test } from "vitest";
import { diffCatalogs } from "../../../src/mcp/catalog/diff.js";
import { digestOf } from "../../../src/mcp/catalog/digest.js";
import { exampleValue } from "../../../src/mcp/catalog/example.js";
import { catalogs } from "../../../src/mcp/catalog/invariants/generators.js";
import { keyword, RESPELLINGS, rewrite, rooted, schema, value } from "./schemas.js";
import { accepts, diffSide, worstOf } from "./support.js";

const runs = (numRuns) => ({ seed: Number(process.env.SEED ?? 1), numRuns: numRuns * Number(process.env.SCALE ?? 1) });
const values = fc.sample(value, { seed: 1, numRuns: 600 }).map((x) => ({ x }));
const side = fc.constantFrom("inputSchema", "outputSchema");

test("a respelling is never breaking, and nearly always proved harmless", () => {
  const grades = [];
  fc.assert(
    fc.property(side, schema, fc.array(fc.constantFrom(...RESPELLINGS), { minLength: 1 }), (field, before, edits) => {
      let turn = 0;
      const after = rewrite(before, (it) => edits[turn++ % edits.length](it));
      grades.push(worstOf(diffSide(field, rooted(before), rooted(after))));
      expect(grades.at(-1)).not.toBe("breaking");
    }),
    runs(400),
  );
  expect(grades.filter((grade) => grade === "review").length / grades.length).toBeLessThan(0.03);
});

test("no generated value refutes a change that was graded safe", () => {
  const grades = [];
  fc.assert(
    fc.property(side, schema, keyword, fc.nat(6), fc.boolean(), (field, base, edit, spot, isSwapped) => {
      let turn = 0;
      const edited =
        spot > 3 ? { ...base, ...edit } : rewrite(base, (it) => (turn++ === spot ? { ...it, ...edit } : it));
      const [before, after] = (isSwapped ? [edited, base] : [base, edited]).map(rooted);
      const changes = diffSide(field, before, after);
      grades.push(worstOf(changes));
      if (grades.at(-1) !== "info") return;
      const [sender, receiver] = field === "inputSchema" ? [before, after] : [after, before];
      const isAdded = changes.some(({ kind }) => kind === "argument_added");
      const refutations = values.filter((it) => accepts(sender, it) && !accepts(receiver, it));
      expect(refutations.filter((it) => !(isAdded && /"[ab]":/.test(JSON.stringify(it))))).toEqual([]);
    }),
    runs(600),
  );
  const share = (grade) => grades.filter((it) => it === grade).length / grades.length;
  expect(Math.min(share("info"), share("breaking"))).toBeGreaterThan(0.1);
});

test("an example fits its schema, and is found where a generated value fits", () => {
  const found = [];
  fc.assert(
    fc.property(schema.map(rooted), (it) => {
      const example = exampleValue(it);
      if (example !== undefined) expect(accepts(it, example)).toBe(true);
      if (values.some((candidate) => accepts(it, candidate))) found.push(example !== undefined);
    }),
    runs(400),
  );
  expect(found.filter(Boolean).length / found.length).toBeGreaterThan(0.99);
});

test("the digest changes exactly when diff reports something", () => {
  fc.assert(
    fc.property(catalogs(), catalogs(), fc.nat(12), fc.boolean(), (before, [donor], pick, isAppended) => {
      const field = Object.keys(donor)[pick];
      const edited = field ? { ...before[0], [field]: donor[field] } : before[0];
      const after = [...before.slice(isAppended ? 0 : 1), edited].reverse();
      expect(diffCatalogs(before, after).length > 0).toBe(digestOf(before) !== digestOf(after));
    }),
    runs(300),
  );
});

import { expect, test } from "vitest";
import { mutate as mutateRules } from "../../../src/check/mutate/mutate.js";
import { mutationResult } from "../../../src/report/mutation-result.js";

const mutate = (...args) => mutateRules(...args).then(mutationResult);

test("the library kills 90% of the reference monitoring's mutants", { timeout: 900_000 }, async () => {
  const { mutants, notes, score, status } = await mutate({ minScore: 90 });
  const valid = mutants.filter((mutant) => mutant.status !== "invalid");
  const survivors = valid.filter(({ killedBy }) => !killedBy).map(({ target, change }) => `${target}: ${change}`);
  expect(notes).toEqual([]);
  expect(valid.length).toBeGreaterThanOrEqual(300);
  expect(new Set(valid.map(({ kind }) => kind)).size).toBe(9);
  expect(score, survivors.join("\n")).toBeGreaterThanOrEqual(90);
  expect(status).toBe("pass");
});

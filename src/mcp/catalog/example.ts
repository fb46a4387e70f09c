import { limitsFor } from "./effort.js";
import { byContent } from "./memo.js";
import { firstOf } from "./schema/answer.js";
import { Document } from "./schema/compile.js";
import { all, ofType } from "./schema/formula.js";
import { newSolver } from "./schema/solve.js";

/** A small value that fits a schema, an object if one does, and always the same one. Undefined if none was found. */
export const exampleOf = byContent((schema: unknown, text): unknown => {
  const answer = limitsFor(text)(() => {
    const formula = new Document(schema).formulaOf(schema);
    return firstOf([all([ofType("object"), formula]), formula], newSolver());
  });
  return typeof answer === "object" ? answer.value : undefined;
});

import { byContent } from "../../base/memo.js";
import { limitsFor } from "./effort.js";
import { solveAny } from "./schema/answer.js";
import { SchemaDocument } from "./schema/compile.js";
import { all, ofType } from "./schema/formula.js";
import { newSolver } from "./schema/solve.js";

/** A small value that fits a schema, an object if one does, and always the same one. Undefined if none was found. */
export const exampleValue = byContent((schema: unknown, text): unknown => {
  const answer = limitsFor(text)(() => {
    const formula = new SchemaDocument(schema).formulaOf(schema);
    return solveAny([all([ofType("object"), formula]), formula], newSolver());
  });
  return typeof answer === "object" ? answer.value : undefined;
});

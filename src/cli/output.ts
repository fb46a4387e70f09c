import { printable } from "../base/printable.js";
import { formatProblem, type Problem } from "../base/problem.js";

export const EXIT = { pass: 0, fail: 1, badInput: 2, unknown: 3 } as const;

export function printJson(document: unknown): void {
  process.stdout.write(`${JSON.stringify(document, null, 2)}\n`);
}

export function printProblems(problems: Problem[], asJson: boolean): void {
  for (const problem of problems) console.error(printable(formatProblem(problem)));
  if (asJson) printJson({ errors: problems });
}

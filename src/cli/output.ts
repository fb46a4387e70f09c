import { printable } from "../base/printable.js";
import { formatProblem, type Problem } from "../base/problem.js";
import { isClosedPipe } from "../base/write.js";

export const EXIT = { pass: 0, fail: 1, badInput: 2, unknown: 3 } as const;

export function printJson(document: unknown): void {
  process.stdout.write(`${JSON.stringify(document, null, 2)}\n`);
}

export function printProblems(problems: Problem[], asJson: boolean): void {
  for (const problem of problems) console.error(printable(formatProblem(problem)));
  if (asJson) printJson({ errors: problems });
}

/** A reader that leaves early changes no exit code. Output that is lost in any other way is an error. */
export function watchOutput(): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error) => {
    if (isClosedPipe(error)) return;
    printProblems([{ file: "<stdout>", message: `cannot be written: ${error.message}` }], false);
    process.once("exit", () => {
      process.exitCode = EXIT.badInput;
    });
  });
  // Past a limit on file size, the write fails and says so. The lock library would have the signal kill us first.
  process.on("SIGXFSZ", () => {});
}

import { counted } from "../base/counted.js";
import { printable } from "../base/printable.js";
import { formatPlace, formatProblem } from "../base/problem.js";
import type { PrometheusMajor } from "../prometheus/promql/series.js";
import { type FileResult, runTestFiles } from "../prometheus/unit-test/run-file.js";
import { EXIT, printJson, printProblems } from "./output.js";

function describe({ file, status, cases, failures, errors, warnings }: FileResult): string {
  const failed =
    errors.length > 0
      ? counted(errors.length, "error")
      : `${counted(failures.length, "failure")} in ${counted(cases, "case")}`;
  const notes = failures.flatMap(({ test, message, details, ...place }) => [
    `${formatPlace(place)}: ${message}${test ? `, in "${test}"` : ""}`,
    ...details.map((detail) => {
      const where = detail.file === file ? `line ${detail.line}` : formatPlace(detail);
      return `${where && `${where}: `}${detail.message}`.replace(/^/gm, "  ");
    }),
  ]);
  for (const warning of warnings) notes.push(formatProblem({ ...warning, message: `warning: ${warning.message}` }));
  const head = status === "pass" ? `pass  ${file} (${counted(cases, "case")})` : `FAIL  ${file} (${failed})`;
  return [head, ...notes.map((note) => note.replace(/^/gm, "  "))].join("\n");
}

export default function rulesTest(paths: string[], options: { prometheus: string; json?: boolean }): void {
  const files: FileResult[] = [];
  for (const result of runTestFiles(paths, Number(options.prometheus) as PrometheusMajor)) {
    files.push(result);
    if (!options.json) process.stdout.write(`${printable(describe(result))}\n`);
    printProblems(result.errors, false);
  }
  const passed = files.filter(({ status }) => status === "pass").length;
  if (options.json) printJson({ files });
  else
    process.stdout.write(
      `\n${passed} of ${counted(files.length, "file")} passed, as Prometheus ${options.prometheus}\n`,
    );
  const isBadInput = files.some(({ errors }) => errors.length > 0);
  process.exitCode = isBadInput ? EXIT.badInput : passed === files.length ? EXIT.pass : EXIT.fail;
}

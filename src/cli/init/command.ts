import { createInterface } from "node:readline/promises";
import { counted } from "../../base/counted.js";
import { printable } from "../../base/printable.js";
import { formatProblem } from "../../base/problem.js";
import { serverNames } from "../../setup/config/load.js";
import { printJson } from "../output.js";
import { showProgress } from "../progress.js";
import { askNobody, askOn } from "./ask.js";
import { type InitOptions, type InitResult, init } from "./init.js";

export default async function initCommand(options: InitOptions & { yes?: boolean; json?: boolean }): Promise<void> {
  const readsStdin = [options.sample ?? []].flat().some((given) => /(^|=)-$/.test(given));
  const canAsk = process.stdin.isTTY && process.stderr.isTTY && !options.yes && !options.json && !readsStdin;
  const onProgress = (done: number, total: number): void => showProgress(done, total, "readings of Prometheus");
  const terminal = canAsk ? createInterface({ input: process.stdin, output: process.stderr }) : undefined;
  const result = await init({ ...options, onProgress }, terminal ? askOn(terminal) : askNobody).finally(() =>
    terminal?.close(),
  );
  if (options.json) printJson(result);
  else console.log(printable(`${terminal ? "\n" : ""}${describe(result, options)}`));
}

function describe({ findings, written, kept, guesses }: InitResult, options: InitOptions): string {
  const isNew = !options.refresh && written.includes("firedrill.yaml");
  const steps = [
    !isNew &&
      !options.refresh &&
      (options.sample ?? options.rules ?? options.alertmanager ?? options.prometheus ?? options.job) &&
      `The options were not used. To start again with them, move firedrill.yaml away.${options.prometheus ? " To renew the saved copies, add --refresh." : ""}`,
    isNew &&
      `${(options.sample ?? options.prometheus) ? "A scrape doesn't show what your metrics count" : "The metrics are assumed"}. To measure them, start your server and run mcp-firedrill calibrate URL --metrics URL${serverNames().length > 1 ? " --server NAME, for each" : ""}.`,
    written.some((file) => /^firedrill\..+\./.test(file)) &&
      "Look through the saved files before you commit them: labels and messages can name customers or hosts.",
    guesses > 0 &&
      `firedrill.yaml has \`guess: true\` in ${counted(guesses, "place")}. A result that rests on a guess is unknown. Check each guess that calibrate leaves, and remove its mark.`,
    "Run mcp-firedrill run, to see which faults would reach nobody.",
    isNew && "To accept today's gaps in CI, uncomment `baseline` in firedrill.yaml and run it with --update-baseline.",
    written.some((file) => file.includes(".github/")) &&
      "The CI job runs the copy that your project installed. Commit the package.json and the lock file that name it.",
  ];
  return [
    ...findings.map(
      ({ alert, ...problem }) =>
        `${formatProblem({ ...problem, message: `${alert ? `${alert}: ` : ""}${problem.message}` })}\n`,
    ),
    `${findings.length || "No"} finding${findings.length === 1 ? "" : "s"}.`,
    ...written.map((file) => `Wrote ${file}`),
    ...kept.map((file) => `Kept ${file} as it was`),
    "\nNext:",
    ...steps.filter(Boolean).map((step, i) => `  ${i + 1}. ${step}`),
  ].join("\n");
}

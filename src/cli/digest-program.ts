import { execFile } from "node:child_process";
import { formatDuration } from "../base/duration.js";
import type { DigestText } from "../mcp/catalog/invariants/check.js";

/** Runs a user's digest program once for each input. After one hang it isn't run again. */
export function programDigest([command, ...args]: string[], timeout: number): DigestText {
  const answers = new Map<string, Promise<string>>();
  let hang: Error | undefined;
  const run = (input: string): Promise<string> =>
    new Promise((resolve, reject) => {
      if (hang) return reject(hang);
      const child = execFile(command!, args, { timeout, killSignal: "SIGKILL" }, (error, stdout, stderr) => {
        if (error?.killed) hang = new Error(`it gave no answer within ${formatDuration(timeout)}`);
        if (!error) return stdout.trim() ? resolve(stdout.trim()) : reject(new Error("it printed nothing"));
        const ending = error.signal ?? `code ${error.code}`;
        const cause = typeof error.code === "string" ? error.message : `it ended with ${ending}\n${stderr.slice(-600)}`;
        reject(error.killed ? hang : new Error(cause.trim()));
      });
      // A program that exits without reading is judged by what it printed.
      child.stdin!.on("error", () => {}).end(input);
    });
  return (input, isFresh) => {
    if (isFresh) return run(input);
    if (!answers.has(input)) answers.set(input, run(input));
    return answers.get(input)!;
  };
}

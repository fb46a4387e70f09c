// A user's digest program, run once for each input.
import { execFile } from "node:child_process";
import { formatDuration } from "../base/duration.js";
import { memo } from "../base/memo.js";
import { InputError } from "../base/problem.js";
import type { DigestText } from "../mcp/catalog/invariants/check.js";
import { toolWith } from "../mcp/catalog/invariants/generators.js";

export interface DigestProgram {
  digest: DigestText;
  /** What the program wrote to stderr for any of these inputs, though it gave a digest. */
  stderrOf(inputs: string[]): string;
}

const STDERR_SHOWN = 600;
const HIDDEN_FAILURE = "it printed what it prints for input that isn't JSON, so a step of it failed";
const NOT_JSON = "}";
const PLAIN = [
  [toolWith()],
  ["b", "c"].map((name) =>
    toolWith({ name, description: name, inputSchema: { type: "object", properties: { [name]: {} } } }),
  ),
].map((tools) => JSON.stringify({ tools }));

/** Refuses a program that fails on a plain catalog, or takes no notice of it. */
export async function workingProgram(command: string[], timeout: number): Promise<DigestProgram> {
  const { digest, stderrOf } = programOf(command, timeout);
  const refuse = (problem: string, next: string): never => {
    throw new InputError({ message: `${command.join(" ")} ${problem}`, next });
  };
  const usage = 'It must read {"tools": […]} on stdin, print a digest and exit with 0.';
  const withStderr = (text: string, inputs: string[]): string =>
    stderrOf(inputs) ? `${text}\nIts stderr: ${stderrOf(inputs)}` : text;

  const one = await digest(PLAIN[0]!, false).catch((error: Error) =>
    refuse(`gave no digest for a catalog of one tool: ${error.message}`, usage),
  );
  if (one === (await digest(PLAIN[1]!, false).catch(() => undefined)))
    refuse(
      withStderr("ignores its input: it printed the same for two catalogs that have nothing in common", PLAIN),
      `${usage} A pipeline hides the failure of its earlier steps, unless it has \`set -o pipefail\`.`,
    );

  // Where `jq … | sha256sum` fails, it prints the hash of nothing, and two such inputs would seem to agree.
  const ofFailure = await programOf(command, timeout)
    .digest(NOT_JSON, true)
    .catch(() => undefined);
  if (one === ofFailure)
    refuse(withStderr(`gave no digest for a catalog of one tool: ${HIDDEN_FAILURE}`, PLAIN), usage);
  return {
    stderrOf,
    async digest(input, isFresh) {
      const answer = await digest(input, isFresh);
      if (answer !== ofFailure || JSON.parse(input).tools.length === 0) return answer;
      throw new Error(withStderr(HIDDEN_FAILURE, [input]));
    },
  };
}

/** After one hang it isn't run again. */
function programOf([command, ...args]: string[], timeout: number): DigestProgram {
  const complaints = new Map<string, string>();
  let hang: Error | undefined;
  const run = (input: string): Promise<string> =>
    new Promise((resolve, reject) => {
      if (hang) return reject(hang);
      const child = execFile(command!, args, { timeout, killSignal: "SIGKILL" }, (error, stdout, stderr) => {
        const said = stderr.trim().slice(-STDERR_SHOWN);
        if (said) complaints.set(input, said);
        if (!error && stdout.trim()) return resolve(stdout.trim());
        const failure = (why: string): Error => new Error(said ? `${why}\nIts stderr: ${said}` : why);
        if (!error) return reject(failure("it printed nothing"));
        if (typeof error.code === "string") return reject(failure(error.message));
        if (!error.killed) return reject(failure(`it ended with ${error.signal ?? `code ${error.code}`}`));
        hang = failure(`it gave no answer within ${formatDuration(timeout)}`);
        reject(hang);
      });
      // A program that exits without reading is judged by what it printed.
      child.stdin!.on("error", () => {}).end(input);
    });
  const runOnce = memo(run);
  return {
    stderrOf: (inputs) => inputs.map((input) => complaints.get(input)).find(Boolean) ?? "",
    digest: (input, isFresh) => (isFresh ? run(input) : runOnce(input)),
  };
}

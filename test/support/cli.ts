import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const MAIN = join(ROOT, "dist/src/cli/main.js");

/** Runs the built command. `json` is its parsed stdout, when `--json` was given. */
export function firedrill(args, { cwd = ROOT, env = {}, input = "", timeout = 0, main = MAIN } = {}) {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...process.env, NO_COLOR: "1", ...env }, timeout, maxBuffer: 2 ** 28 };
    const child = execFile(process.execPath, [main, ...args], options, (_, stdout, stderr) =>
      resolve({
        code: child.exitCode,
        stdout,
        stderr,
        get json() {
          return JSON.parse(stdout);
        },
      }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}

/** A folder that holds these files until the test ends. A concurrent test gives its own `onTestFinished`. */
export function folderWith(files = {}, whenFinished = onTestFinished) {
  const folder = mkdtempSync(join(tmpdir(), "firedrill-test-"));
  whenFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

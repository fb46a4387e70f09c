import { spawnSync } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { describe, expect, test } from "vitest";
import { createText, writeText } from "../../src/base/write.js";
import { updateBaselineFile } from "../../src/check/result/baseline-file.js";
import { folderWith, MAIN, ROOT } from "../support/cli.js";

const read = (...path) => readFileSync(join(...path), "utf8");

/** Runs a shell line in which `write` runs the code, with our writers as `w`. */
function shell(cwd, line, code) {
  const env = { ...process.env, MAIN, CODE: `import * as w from "${ROOT}dist/src/base/write.js"; ${code}` };
  const write = `write() { "${process.execPath}" --input-type=module -e "$CODE"; }`;
  return spawnSync("sh", ["-c", `${write}; ${line}`], { cwd, env, encoding: "utf8" });
}

describe.skipIf(process.platform === "win32")("writing", () => {
  test("a write that is cut short leaves the old file, and no other", () => {
    const folder = folderWith({ old: "whole" });
    const code = `for (const [f, name] of [[w.writeText, "old"], [w.writeText, "new"], [w.createText, "made"]])
      try { f(name, "x".repeat(9000)) } catch ({ message }) { console.log(message) }`;
    expect(shell(folder, "ulimit -f 1; write", code).stdout.match(/cannot be written: EFBIG/g)).toHaveLength(3);
    expect([readdirSync(folder), read(folder, "old")]).toEqual([["old"], "whole"]);
  });

  test("modes and links stay, even a link to a file that isn't there yet", () => {
    const folder = folderWith({ real: "old" });
    chmodSync(join(folder, "real"), 0o660);
    for (const target of ["real", "later/file"]) {
      const link = join(folder, `to-${target[0]}`);
      symlinkSync(target, link);
      writeText(link, "new");
      expect([lstatSync(link).isSymbolicLink(), read(folder, target)]).toEqual([true, "new"]);
    }
    expect(statSync(join(folder, "real")).mode & 0o777).toBe(0o660);
    expect([createText(join(folder, "real"), "other"), read(folder, "real")]).toEqual([false, "new"]);
  });

  test.each([
    ["/dev/stdout", "write"],
    ["/dev/stdout", "write > out; cat out"],
    ["pipe", "mkfifo pipe; write > out & cat pipe; wait; cat out"],
  ])("to %s, as in: %s", (file, line) => {
    expect(shell(folderWith(), line, `w.writeText("${file}", "one "); console.log("two")`).stdout).toBe("one two\n");
  });

  test("a closed pipe leaves the exit code alone", () => {
    const line = `mkfifo gone; (read _ < gone; "${process.execPath}" "$MAIN" list; echo $? >&2) | (exec <&-; echo > gone)`;
    expect(shell(folderWith(), line, "").stderr).toBe("0\n");
  });
});

describe("updating a baseline", () => {
  const gap = (name) => [{ name, status: "fail", expectations: [{ expected: "page", status: "fail", message: "m" }] }];

  test("waits for another update, and keeps its gaps", async () => {
    const file = join(folderWith({ "b.yaml": "format: 1\n" }), "b.yaml");
    const release = await lock(file);
    const update = updateBaselineFile(file, gap("ours"));
    await sleep(100);
    writeFileSync(file, "gaps: { theirs: { reason: r } }\n");
    await release();
    expect(Object.keys((await update).value.gaps)).toEqual(["theirs", "ours"]);
    expect(read(file)).toMatch(/theirs.*ours/s);
  });

  test("several may make it at once", async () => {
    const folder = join(folderWith(), "new");
    await Promise.all(["one", "two", "three"].map((name) => updateBaselineFile(join(folder, "b.yaml"), gap(name))));
    expect([readdirSync(folder), read(folder, "b.yaml").match(/reason:/g).length]).toEqual([["b.yaml"], 3]);
  });
});

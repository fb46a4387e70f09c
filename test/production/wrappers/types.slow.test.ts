import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../support/cli.js";

test("the published types take both SDKs' own", () => {
  const options = "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --types node".split(" ");
  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  const { status, stdout } = spawnSync(process.execPath, [tsc, ...options, "test/production/wrappers/typed.ts"], {
    cwd: ROOT,
    encoding: "utf8",
  });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});

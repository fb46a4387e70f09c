// Prints each shipped scenario as a user would copy it into a test, for .ci/installed to type-check.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { globSync } from "tinyglobby";
import { parse } from "yaml";

const files = globSync(["scenarios/**/*.yaml", "examples/faults/*.yaml"], {
  cwd: fileURLToPath(new URL("../..", import.meta.url)),
  absolute: true,
});
if (files.length === 0) throw new Error("no scenario was found");
console.log('import { defineScenario } from "mcp-firedrill";');
for (const file of files)
  console.log(
    `defineScenario(${JSON.stringify({ name: "copied", ...parse(readFileSync(file, "utf8"), { merge: true }) })});`,
  );

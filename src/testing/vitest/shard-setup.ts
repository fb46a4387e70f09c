// A set-up file. The other tests of a file that runs on every shard still run once: on the shard that vitest chose.
import { beforeAll } from "vitest";
import { GUEST, keepOnlyScenarios } from "./shard.js";

// biome-ignore lint/correctness/noEmptyPattern: vitest reads the fixtures that a hook wants from this pattern
beforeAll(({}, suite) => {
  if (suite.file.filepath.includes(GUEST)) for (const task of suite.tasks) keepOnlyScenarios(task);
});

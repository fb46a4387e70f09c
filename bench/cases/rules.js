// `rules test` beside `promtool test rules`, as whole processes.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { scratch, timeFiredrill, timeProcess } from "../measure.js";
import { burnRateTest, PROMTOOL } from "../promtool.js";

const CORPUS = join(process.env.FIREDRILL_CORPUS ?? "no-corpus", "rule-tests");

function* beside(name, files, atLeast, runs) {
  const ours = timeFiredrill(["rules", "test", ...files], { runs: 5 }).seconds;
  yield { name: `rules test, ${name}`, value: ours, unit: "s" };
  if (!existsSync(PROMTOOL)) return yield { name: `promtool, ${name}`, skipped: "set FIREDRILL_TOOLS" };
  const theirs = timeProcess(PROMTOOL, ["test", "rules", ...files], { runs });
  yield { name: `promtool, ${name}`, value: theirs, unit: "s" };
  yield { name: `rules test against promtool, ${name}`, value: theirs / ours, unit: "times faster", atLeast };
}

function quickPublicTests() {
  return readdirSync(CORPUS, { recursive: true })
    .map((file) => join(CORPUS, file))
    .filter((file) => /\.ya?ml$/.test(file) && /^tests:/m.test(readFileSync(file, "utf8")))
    .filter(
      (file) => spawnSync(PROMTOOL, ["test", "rules", file], { timeout: 1000, env: { TMPDIR: scratch } }).status === 0,
    );
}

export default async function* rules() {
  yield* beside("burn rates, 200 series, 6 h", [burnRateTest(6)], 60, 1);
  const { seconds, megabytes } = timeFiredrill(["rules", "test", burnRateTest(72)]);
  yield { name: "rules test, burn rates, 200 series, 3 d", value: seconds, unit: "s", atMost: 2 };
  yield { name: "rules test, burn rates, 200 series, 3 d, peak memory", value: megabytes, unit: "MB", atMost: 300 };
  if (!existsSync(CORPUS) || !existsSync(PROMTOOL)) {
    return yield { name: "rules test, public files", skipped: "set FIREDRILL_CORPUS and FIREDRILL_TOOLS" };
  }
  const files = quickPublicTests();
  yield* beside(`${files.length} public files that promtool passes within a second`, files, 2, 3);
}

import { join } from "node:path";
import { ROOT, timeProcess } from "../measure.js";

const LIBRARY = [join(ROOT, "node_modules/vitest/vitest.mjs"), "run", "--root", join(ROOT, "bench/vitest")];

const time = (args, runs) => timeProcess(process.execPath, [...LIBRARY, ...args], { cwd: ROOT, runs });

export default async function* rows() {
  yield { name: "vitest: one scenario, by name filter", value: time(["-t", "expired-credentials"]), unit: "s" };
  yield { name: "vitest: the whole library", value: time([], 1), unit: "s" };
}

import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const SLOW = "test/**/*.slow.test.ts";
/** These mostly wait, so they overlap. Busy tests would make them late, so those run at another time. */
const REAL_CLOCK = [
  "test/lab/fix.slow.test.ts",
  "test/real/drill/*.slow.test.ts",
  "test/real/backtest/running-stack.slow.test.ts",
  "test/lab/game-day.slow.test.ts",
  "test/lab/from-stack.slow.test.ts",
  "test/cli/init/running.slow.test.ts",
  "test/cli/calibrate/*.slow.test.ts",
  "test/cli/audit-program.slow.test.ts",
  "test/real/live/{backend,exporters}.slow.test.ts",
  "test/real/proxy/faults.slow.test.ts",
  "test/prometheus/routing/alertmanager.slow.test.ts",
];

/** Vitest starts the largest files first. These are small and take minutes, so they would run alone at the end. */
const LONGEST = /test\/(real\/(promtool\/run|live\/backend)|check\/mutate\/reference|lab\/game-day)\.slow/;

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => Number(!LONGEST.test(moduleId));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

const project = (name: string, groupOrder: number, own: object) => ({
  test: {
    name,
    sequence: { groupOrder },
    // Node loads the built package as it does for users, and faster than vitest would.
    server: { deps: { external: [/\/dist\/(src|fakes)\//] } },
    // Generous, because no test measures speed: this only ends a hang.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxConcurrency: 10,
    ...own,
  },
});

export default defineConfig({
  test: {
    globalSetup: ["test/support/report-skips.ts", "test/support/shared-cache.ts"],
    maxWorkers: "100%",
    sequence: { sequencer: LongestFirst },
    projects: [
      project("quick", 1, { include: ["test/**/*.test.ts"], exclude: [SLOW] }),
      project("slow", 2, { include: [SLOW], exclude: REAL_CLOCK }),
      project("real-clock", 3, { include: REAL_CLOCK, maxWorkers: 3 }),
    ],
  },
});

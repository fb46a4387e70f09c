import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Node loads the built package as it does for users, and faster than vitest would.
    server: { deps: { external: [/\/dist\/(src|fakes)\//] } },
    globalSetup: "test/support/report-skips.ts",
    // Generous, because no test measures speed: this only ends a hang.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // Tests on the real clock mostly wait.
    maxConcurrency: 10,
  },
});

import { shardFiredrill, watchFiredrill } from "mcp-firedrill/vitest/config";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [watchFiredrill(), shardFiredrill()],
  test: { testTimeout: 60_000 },
});

import { watchFiredrill } from "mcp-firedrill/vitest/config";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [watchFiredrill()],
  test: { testTimeout: 60_000 },
});

// mcp-firedrill/vitest: scenarios as tests. Importing it adds the matchers.
import { expect } from "vitest";
import { noteInputs } from "./inputs.js";
import { type FiredrillMatchers, matchers } from "./matchers.js";

export { testClient } from "./test-client.js";
export { type SuiteOptions, testScenarios } from "./test-scenarios.js";

declare module "vitest" {
  // Vitest 4 and 5 give this interface different type parameters. Declared without any, it merges with both.
  interface Matchers extends FiredrillMatchers {}
}

expect.extend(matchers);
noteInputs();

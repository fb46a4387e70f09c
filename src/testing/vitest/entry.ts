// mcp-firedrill/vitest: scenarios as tests. Importing it adds the matchers.
import { expect } from "vitest";
import { noteInputs } from "./inputs.js";
import { type FiredrillMatchers, matchers } from "./matchers.js";

export { testClient } from "./test-client.js";
export { type SuiteOptions, testScenarios } from "./test-scenarios.js";

declare module "vitest" {
  // biome-ignore lint/suspicious/noExplicitAny: a merged declaration must repeat vitest's own type parameter
  interface Matchers<T = any> extends FiredrillMatchers {}
}

expect.extend(matchers);
noteInputs();

// The shipped library against the reference monitoring, through the built package.
import { testScenarios } from "mcp-firedrill/vitest";

testScenarios({ name: "the library" });

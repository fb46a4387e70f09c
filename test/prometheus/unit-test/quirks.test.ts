import { expect, it } from "vitest";
import { runTestFiles } from "../../../src/prometheus/unit-test/run-file.js";
import { byName, CASES, filesOf, verdictsOn } from "./quirks.js";

it.each([2, 3])("as Prometheus %i, we give these verdicts", (major) => {
  expect(byName([...runTestFiles(filesOf(CASES), major)].map(({ status }) => status))).toEqual(verdictsOn(major));
});

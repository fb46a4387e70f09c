import { expect, it } from "vitest";
import { has } from "../../support/needs.js";
import { promtoolVerdicts } from "../rules/support.js";
import { byName, CASES, filesOf, verdictsOn } from "./quirks.js";

it.skipIf(!has.tools).each([2, 3])("promtool %i gives these verdicts", async (major) => {
  expect(byName((await promtoolVerdicts(filesOf(CASES), major)).map(({ status }) => status))).toEqual(
    verdictsOn(major),
  );
});

import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { runJobs } from "../../../src/real/promtool/process.js";
import { folderWith } from "../../support/cli.js";
import { has, tool } from "../../support/needs.js";
import { MINUTE, promtoolVerdicts } from "../rules/support.js";
import { INVALID, VALID } from "./cases.js";
import { byText, groupOf, input, ours, world } from "./support.js";

async function real(templates, major) {
  const test = {
    input_series: input,
    external_labels: world.externalLabels,
    external_url: world.externalUrl,
    alert_rule_test: [{ alertname: "A" }],
  };
  const [{ firing }] = await runJobs(tool("promtool", major), [
    { evaluationInterval: MINUTE, group: groupOf(templates), test, queries: [] },
  ]);
  return byText(templates, firing[0].annotations);
}

const float = fc.oneof(
  fc.double().map(String),
  fc
    .tuple(fc.integer({ min: -99999, max: 99999 }), fc.integer({ min: -9, max: 9 }))
    .map(([digits, power]) => `${digits}e${power}`),
  fc.integer({ min: -4000, max: 4000 }).map((n) => String(n / 8)),
  fc.constantFrom("NaN", "Inf", "-Inf", "0", "999.95", "9999.5", "59.9999", "1024", "86400"),
);
const verb = fc
  .tuple(
    fc.constantFrom("", "", "+", "-", "0", " "),
    fc.constantFrom("", "", "9"),
    fc.constantFrom("", ".0", ".1", ".2", ".4", ".20"),
    fc.constantFrom(..."ffegvG"),
  )
  .map((parts) => `printf "%${parts.join("")}"`);
const humanizer = fc.constantFrom(
  "humanize",
  "humanize1024",
  "humanizePercentage",
  "humanizeDuration",
  "humanizeTimestamp",
);
const formatting = fc
  .tuple(float, fc.oneof(verb, humanizer))
  // Go leaves it to the processor what a float past 2^63 becomes as an integer.
  .filter(([value, format]) => format !== "humanizeDuration" || !(Math.abs(Number(value)) >= 2 ** 63))
  .map(([value, format]) => `{{ query "${value}" | first | value | ${format} }}`);

describe.skipIf(!has.tools).each([2, 3])("templates, against promtool %i", { timeout: 60_000 }, (major) => {
  it("render alike, errors included", async () => expect(ours(VALID, major)).toEqual(await real(VALID, major)));

  it("format generated numbers alike", async () => {
    const templates = fc.sample(formatting, { seed: major, numRuns: 1500 });
    expect(ours(templates, major)).toEqual(await real(templates, major));
  });

  it("are refused by it too", async () => {
    const folder = folderWith({
      "r.yml": JSON.stringify({ groups: [groupOf(INVALID)] }),
      "t.yml": "{rule_files: [r.yml], tests: [{}]}",
    });
    const [{ output }] = await promtoolVerdicts([join(folder, "t.yml")], major);
    expect(INVALID.filter((_, i) => !output.includes(`annotation "t${i}"`))).toEqual([]);
  });
});

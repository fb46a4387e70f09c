import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { evaluateRules } from "../../../src/prometheus/rules/evaluate.js";
import { TemplateError } from "../../../src/prometheus/template/ast.js";
import { compileTemplate } from "../../../src/prometheus/template/render.js";
import { runJobs } from "../../../src/real/promtool/process.js";
import { folderWith } from "../../support/cli.js";
import { has, tool } from "../../support/needs.js";
import { MINUTE, promtoolVerdicts, ruleSetOf, seriesOf } from "../rules/support.js";
import { INVALID, VALID } from "./cases.js";

const input = [
  { series: String.raw`m{instance="db-1.example.org:9100", n="42", text="é <a b>&'\""}`, values: "1234567.891" },
  { series: 'other{k="b"}', values: "1" },
  { series: 'other{k="a"}', values: "2000" },
];
const world = { externalLabels: { region: "eu" }, externalUrl: "http://prometheus.example/base" };
const groupOf = (templates) => ({
  name: "g",
  rules: [{ alert: "A", expr: "m", annotations: Object.fromEntries(templates.map((text, i) => [`t${i}`, text])) }],
});
const byText = (templates, annotations) => Object.fromEntries(templates.map((text, i) => [text, annotations[`t${i}`]]));

function ours(templates, major = 3) {
  const options = { start: 0, end: 0, interval: MINUTE, ...world };
  return byText(
    templates,
    evaluateRules(ruleSetOf([groupOf(templates)], major), seriesOf(input), options).episodes[0].annotations,
  );
}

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

describe("templates", () => {
  it("render what Prometheus's newest functions give", () => {
    const texts = [
      "{{ toDuration 5400.5 }} {{ (toDuration 0.0015).Seconds }} {{ now }}",
      '{{ urlQueryEscape "a b&" }} {{ pathPrefix }}',
      "{{ range 3 }}{{ . }}{{ end }}",
    ];
    expect(Object.values(ours(texts))).toEqual(["1h30m0.5s 0.0015 0", "a+b%26 /base", "012"]);
    expect(() => compileTemplate("{{ now }}", 2)).toThrow('function "now" is not defined');
  });

  it("end when they recurse or loop without end", () => {
    const texts = [
      '{{ define "t" }}{{ template "t" }}{{ end }}{{ template "t" }}',
      "{{ range 999 }}{{ range 9999 }}{{ end }}{{ end }}",
    ];
    for (const text of Object.values(ours(texts))) expect(text).toMatch(/^<error expanding template/);
  });

  it.each(INVALID)("refuse %s", (text) => expect(() => compileTemplate(text, 3)).toThrow(TemplateError));

  it("either load and render, or are refused, whatever is cut out of them", () => {
    const context = { alert: "A", labels: { n: "1" }, value: 1, at: 0, major: 3, query: () => [], ...world };
    const cut = (text, from, length) => text.slice(0, from % text.length) + text.slice((from % text.length) + length);
    fc.assert(
      fc.property(fc.constantFrom(...VALID), fc.nat(200), fc.nat(12), (text, from, length) => {
        try {
          compileTemplate(cut(text, from, length), 3).render(context);
        } catch (error) {
          if (!(error instanceof TemplateError)) throw error;
        }
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});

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

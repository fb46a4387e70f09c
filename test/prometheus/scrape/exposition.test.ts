import fc from "fast-check";
import { Counter, Histogram, Registry, Summary } from "prom-client";
import { expect, test } from "vitest";
import { InputError } from "../../../src/base/problem.js";
import { parseExposition, sampledBuckets, sampledLabelValues } from "../../../src/prometheus/scrape/exposition.js";

const parse = (text) => parseExposition({ file: "metrics.txt", text });
const types = (text) => Object.fromEntries([...parse(text).values()].map(({ name, type }) => [name, type]));

function registryOf(contentType) {
  const registry = new Registry();
  registry.setContentType(contentType);
  return registry;
}

test.each([Registry.PROMETHEUS_CONTENT_TYPE, Registry.OPENMETRICS_CONTENT_TYPE])(
  "reads prom-client's %s",
  async (type) => {
    const registers = [registryOf(type)];
    const common = { help: "Two\nlines \\ here", labelNames: ["tool"], registers };
    new Counter({ name: "calls_total", ...common }).inc({ tool: "a" });
    new Counter({ name: "unused_total", ...common });
    new Summary({ name: "size_bytes", ...common }).observe({ tool: "a" }, 1);
    const histogram = new Histogram({ name: "took_seconds", buckets: [0.5, 2, 10], ...common });
    for (const tool of ["a", "b"]) histogram.observe({ tool }, 1);
    const text = await registers[0].metrics();
    expect(types(text)).toEqual({
      calls_total: "counter",
      unused_total: "counter",
      size_bytes: "summary",
      took_seconds: "histogram",
    });
    const took = parse(text).get("took_seconds");
    expect([took.help, sampledBuckets(took), [...sampledLabelValues(took)]]).toEqual([
      common.help,
      ["0.5", "2", "10"],
      [["tool", ["a", "b"]]],
    ]);
  },
);

test("any label value survives prom-client's escaping", async () => {
  const text = fc.string({ unit: fc.constantFrom(...'a"\\\n{},= #né\t'), minLength: 1 });
  const survives = fc.asyncProperty(text, async (value) => {
    const registry = new Registry();
    new Counter({ name: "n", help: "n", labelNames: ["v"], registers: [registry] }).inc({ v: value });
    expect(parse(await registry.metrics()).get("n").series).toEqual([{ name: "n", labels: { v: value }, value: 1 }]);
  });
  await fc.assert(survives, { seed: 1, numRuns: 300 });
});

test.each([
  ['a{x="1",} 1e3 1700000000000\r', { name: "a", labels: { x: "1" }, value: 1000 }],
  ['a_total{x="1"} 2 1.7e9 # {trace_id="abc"} 1 1.7e9', { name: "a_total", labels: { x: "1" }, value: 2 }],
  ['{"mcp.calls", "tool.name"="é"} +Inf', { name: "mcp.calls", labels: { "tool.name": "é" }, value: Infinity }],
  [
    '  a { empty = "" , __proto__="p" }\tNaN',
    { name: "a", labels: JSON.parse('{"__proto__":"p"}'), value: Number.NaN },
  ],
])("reads %s", (line, series) => expect([...parse(line).values()][0].series).toEqual([series]));

test("a histogram needs no TYPE line, and a neighbour with its suffix stays apart", () => {
  const text =
    'd_bucket{le="1"} 1\nd_sum 1\nd_count 1\n# TYPE jobs gauge\njobs 1\njobs_count 2\n# TYPE build info\nbuild_info 1';
  expect(types(text)).toEqual({ d: "histogram", jobs: "gauge", jobs_count: "unknown", build_info: "gauge" });
});

test.each([
  ["a 1\n<html>", /metrics.txt:2: .*expected a metric name, and found "<html>"/],
  ['a{x="1 2', /:1: .*never closed/],
  ['a{x="1",x="2"} 1', /given twice/],
  ["Not Found", /expected a value, and found "Found"/],
  ["# TYPE a timer", /not a metric type/],
  ["\n", /has no metrics/],
])("refuses %j", (text, message) => expect(() => parse(text)).toThrow(message));

test("damaged text is read or refused at a line, and never crashes", () => {
  const clean = '# HELP d x\n# TYPE d histogram\nd_bucket{le="1",a="\\""} 1 5\nd_sum 2 # {t="1"} 1\n{"a.b"} 1\n# EOF\n';
  const edit = fc.tuple(
    fc.nat(clean.length),
    fc.nat(4),
    fc.string({ unit: fc.constantFrom(...'{}"\\,=# \n_a1\0'), maxLength: 3 }),
  );
  const holds = fc.property(fc.array(edit, { maxLength: 5 }), (edits) => {
    try {
      parse(edits.reduce((text, [at, cut, added]) => text.slice(0, at) + added + text.slice(at + cut), clean));
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
      expect(error.problems[0].line).toBeGreaterThan(0);
    }
  });
  fc.assert(holds, { seed: 1, numRuns: 3000 });
});

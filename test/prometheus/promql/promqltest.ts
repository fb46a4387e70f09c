import { readFileSync } from "node:fs";
import { parseDuration } from "../../../src/base/duration.js";
import { formatLabels } from "../../../src/prometheus/promql/labels.js";
import { expand, labelsOf } from "./support.js";

const SERIES_LINE = /^([\w:]*(?:\s*\{(?!\{)(?:[^"}]|"(?:[^"\\]|\\.)*")*\})?)\s*(.*)$/;

const time = (text) => (text.startsWith("-") ? -time(text.slice(1)) : (parseDuration(text) ?? Number(text) * 1000));

function gridOf(from, to = from, step = "1s") {
  return { start: time(from), step: time(step), count: Math.floor((time(to) - time(from)) / time(step)) + 1 };
}

function readExpectations(lines, grid) {
  const steps = Array.from({ length: grid.count }, () => ({}));
  for (const line of lines) {
    const [, name, values] = /^[^{\s]+$/.test(line) ? [line, "{}", line] : SERIES_LINE.exec(line);
    expand(values).forEach((value, i) => {
      if (value !== undefined) steps[i][formatLabels(labelsOf(name))] = value;
    });
  }
  return steps;
}

function readCase(command, body, loaded) {
  const instant = /^eval(_fail)? instant at (\S+)\s+(.*)$/.exec(command);
  const range = /^eval range from (\S+) to (\S+) step (\S+)\s+(.*)$/.exec(command);
  const directive = (name) =>
    body.map((line) => new RegExp(`^expect ${name}\\s*(.*)`).exec(line)?.[1]).find((v) => v !== undefined);
  const results = body.filter((line) => !/^expect(ed_\w+)? /.test(line));
  const samples = directive("range vector")?.split(" ");
  const grid = instant ? gridOf(instant[2]) : gridOf(range[1], range[2], range[3]);
  const sampleGrid = samples && gridOf(samples[1], samples[3], samples[5]);
  const expectsHistograms = results.some((line) => line.includes("{{"));
  return {
    text: instant ? instant[3] : range[4],
    loaded,
    grid,
    sampleGrid,
    string: directive("string"),
    fails: Boolean(instant?.[1]) || directive("fail") !== undefined,
    ordered: directive("ordered") !== undefined,
    expectsHistograms,
    expected: expectsHistograms ? [] : readExpectations(results, sampleGrid ?? grid),
  };
}

/** The `eval` commands of one of Prometheus's own test scripts, each with the series loaded before it. */
export function readScript(path) {
  const commands = [];
  readFileSync(path, "utf8")
    .split("\n")
    .forEach((raw, i) => {
      const text = raw.trim();
      if (/^(load\w* |eval\w* |clear$)/.test(text)) commands.push({ text, line: i + 1, body: [] });
      else if (text !== "" && !text.startsWith("#")) commands.at(-1).body.push(text);
    });
  let loaded = [];
  return commands.flatMap(({ text, line, body }) => {
    if (text.startsWith("eval")) return [{ line, ...readCase(text, body, loaded) }];
    const [verb, interval] = text.split(/\s+/);
    const series = body.map((each) => {
      const [, name, values] = SERIES_LINE.exec(each);
      return { name, values, interval: time(interval), alsoNative: verb === "load_with_nhcb" };
    });
    loaded = verb === "clear" ? [] : [...loaded, ...series];
    return [];
  });
}

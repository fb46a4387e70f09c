import { dirname } from "node:path";
import { attemptInto } from "../../base/attempt.js";
import type { Problem } from "../../base/problem.js";
import { text } from "../files/fields.js";
import { readShared } from "../files/kubernetes.js";
import type { Yaml } from "../files/yaml.js";
import type { PrometheusMajor } from "../promql/series.js";
import { matchingFiles, parseRules } from "../rules/load.js";
import type { RuleSet } from "../rules/rule-set.js";
import { runTest, type TestFailure } from "./run-test.js";
import { readTestFile } from "./test-file.js";

export interface FileResult {
  file: string;
  status: "pass" | "fail";
  /** How many alert and expression cases it has. */
  cases: number;
  failures: TestFailure[];
  /** What is wrong with the file itself, or with its rule files. */
  errors: Problem[];
  /** What promtool lets pass, though it proves less than it seems to. */
  warnings: Problem[];
}

type Load = (files: string[], major: PrometheusMajor) => RuleSet;

/** Runs promtool unit-test files. A problem in one leaves the others' results as they are. */
export function* runTestFiles(paths: string[], major: PrometheusMajor): Generator<FileResult> {
  const ruleSets = new Map<string, RuleSet>();
  const load: Load = (files, version) => {
    const key = [version, ...files].join("\0");
    if (!ruleSets.has(key)) ruleSets.set(key, parseRules(files.map(readShared), version, { asPromtool: true }));
    return ruleSets.get(key)!;
  };
  for (const path of paths) {
    const matches = path === "-" ? [] : matchingFiles(path);
    for (const file of matches.length > 0 ? matches : [path]) {
      const result = runFile(file, major, load);
      const other = major === 3 ? 2 : 3;
      if (result.failures.length > 0 && runFile(file, other, load).status === "pass") {
        const next = `If your server is version ${other}, add --prometheus ${other}. Version 3 leaves out a sample at the very start of a range or of the 5m lookback.`;
        result.warnings.push({ file, message: `this file passes as Prometheus ${other}`, next });
      }
      yield result;
    }
  }
}

function runFile(file: string, major: PrometheusMajor, load: Load): FileResult {
  const result: FileResult = { file, status: "fail", cases: 0, failures: [], errors: [], warnings: [] };
  const warn = (problem: Problem): void => void result.warnings.push(problem);
  const attempt = attemptInto(result.errors);
  attempt(() => {
    const parsed = readTestFile(readShared(file), major);
    const ruleFiles = [...new Set(parsed.ruleFiles.flatMap((node) => ruleFilesAt(node, dirname(file), warn)))];
    for (const test of parsed.tests) {
      const ruleSet = load(ruleFiles, major);
      result.cases += test.alerts.length + test.queries.length;
      attempt(() => result.failures.push(...runTest(test, parsed, ruleSet, warn)));
    }
    if (result.cases === 0) warn({ file, message: "this file has no case, so it cannot fail" });
  });
  if (result.failures.length + result.errors.length === 0) result.status = "pass";
  return result;
}

function ruleFilesAt(node: Yaml, folder: string, warn: (problem: Problem) => void): string[] {
  const pattern = text(node);
  // Go's globs have no `**`, braces or groups, and don't pass over hidden files.
  const asGo = pattern.replace(/\*+/g, "*").replace(/[{}()|]/g, "\\$&");
  const files = pattern === "" ? [] : matchingFiles(/[*?[]/.test(pattern) ? asGo : pattern, { cwd: folder, dot: true });
  if (files.length === 0)
    warn({ ...node.placeOf(), message: `no file matches "${pattern}"`, next: "Paths are relative to the test file." });
  return files;
}

import { isDeepStrictEqual } from "node:util";
import { type Document, isAlias, isMap, visit } from "yaml";
import { parseYaml } from "../../base/document.js";
import { SECOND } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { InputError } from "../../base/problem.js";
import { inputExists, readSource, type Source } from "../../base/read.js";
import { validate } from "../../base/validate.js";
import { roughly } from "../../base/words.js";
import { whileLocked, writeText } from "../../base/write.js";
import { ANYONE, type Baseline, baselineSchema, detectionTimes, unmetChecks } from "./baseline.js";
import type { CheckSummary, RunSummary } from "./summary.js";

const EMPTY = `# Known gaps, and how fast the other faults are detected. A run fails only on what gets worse.
# Put each gap's reason in your own words, and give it an end if you like: \`expires: 2027-06-30\`.
format: 1
`;

export function parseBaseline(source: Source): Baseline {
  const located = parseYaml(source);
  return validate({ ...located, value: located.value ?? {} }, baselineSchema);
}

/** A baseline that is about to be written needn't exist yet. */
export function baselineSource(file: string, mayBeNew: boolean): Source {
  if (file === "-" || inputExists(file)) return readSource(file);
  if (mayBeNew) return { file, text: EMPTY };
  const next = "Write it with `mcp-firedrill run --update-baseline`, or correct the path.";
  throw new InputError({ file, message: "there is no such baseline", next });
}

/** A new gap starts with the reason that the report gave for it. */
type Reported = Omit<RunSummary, "expectations"> & {
  expectations: (CheckSummary & { message: string; reason?: string })[];
};

/** The baseline with these results in it. Reasons, expiries, comments and the scenarios that didn't run all stay. */
export function updatedBaseline(source: Source, results: Reported[]): Source {
  const { document, targets } = parseYaml(source);
  const meant = new Map([...new Set(targets.values())].map((node) => [node, node.toJS(document)]));
  for (const [name, runs] of groupBy(results, ({ name }) => name)) {
    const failed = runs.filter(({ status }) => status !== "pass");
    const unmet = failed.flatMap(unmetChecks);
    const gap = ["gaps", name];
    if (unmet[0]) {
      if (!document.hasIn(gap)) put(document, gap, { reason: unmet[0].reason ?? unmet[0].message });
      put(
        document,
        [...gap, "unmet"],
        Object.fromEntries(unmet.map((one) => [one.expected, one.brokenLink ?? "unknown"])),
      );
      put(
        document,
        [...gap, "protocols"],
        failed.length < runs.length ? failed.map(({ protocol }) => protocol) : undefined,
      );
    } else put(document, gap, undefined);

    const times = slowestTimes(runs);
    put(document, ["detection", name], times.length > 0 ? Object.fromEntries(times) : undefined);
  }
  // An alias whose anchor has changed or gone is written out as it was.
  const kept = new Set<unknown>();
  visit(document, {
    Value: (_, node) => void kept.add(node),
    Alias(_, alias) {
      const target = targets.get(alias)!;
      const isIntact = kept.has(target) && isDeepStrictEqual(target.toJS(document), meant.get(target));
      return isIntact ? undefined : document.createNode(meant.get(target));
    },
  });
  return { file: source.file, text: document.toString({ lineWidth: 0 }) };
}

/** Puts the results into the file as it is now, since another run may have updated it during this one. */
export function updateBaselineFile(file: string, results: Reported[]): Promise<Baseline> {
  return whileLocked(file, () => {
    const updated = updatedBaseline(baselineSource(file, true), results);
    const baseline = parseBaseline(updated);
    writeText(file, updated.text);
    return baseline;
  });
}

/** Over the protocol versions. Word to anyone matters only where no expected word came. */
function slowestTimes(runs: RunSummary[]): [string, string][] {
  const slowest = new Map<string, number>();
  for (const [key, after] of runs.flatMap((run) => [...detectionTimes(run)])) {
    slowest.set(key, Math.max(after, slowest.get(key) ?? 0));
  }
  const came = [...slowest].filter(([, after]) => after < Infinity);
  return came
    .filter(([key]) => key !== ANYONE || came.length === 1)
    .map(([key, after]) => [key, roughly(after * SECOND)]);
}

/** Changes a mapping entry by entry, so that its comments stay. Undefined deletes. */
function put(document: Document, path: string[], value: unknown): void {
  // What an alias stands for belongs to another entry, so this one gets a copy to change.
  for (const way of path.slice(1).map((_, i) => path.slice(0, i + 1))) {
    const node = document.getIn(way, true);
    if (isAlias(node)) document.setIn(way, document.createNode(node.toJS(document)));
  }
  const old = document.getIn(path, true);
  if (value === undefined) {
    if (old !== undefined) document.deleteIn(path);
  } else if (isMap(old) && typeof value === "object" && value !== null) {
    for (const key of new Set([...Object.keys(old.toJS(document)), ...Object.keys(value)])) {
      put(document, [...path, key], Reflect.get(value, key));
    }
  } else {
    if (!isMap(document.get(path[0]))) document.set(path[0], document.createNode({}));
    document.setIn(path, typeof value === "string" ? value : document.createNode(value));
  }
}

// promtool has no way to ask for a result. It prints one when a unit test expects nothing and gets something.
import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseDuration } from "../../base/duration.js";
import { memo } from "../../base/memo.js";
import { InputError } from "../../base/problem.js";
import { parseFloat64 } from "../../prometheus/promql/floats.js";
import type { Labels, PrometheusMajor } from "../../prometheus/promql/series.js";
import type { Sample } from "../../prometheus/rules/output-series.js";
import { readMetric } from "../../prometheus/unit-test/notation.js";

/** One unit-test file, with one test. Times count from its own start. */
export interface PromtoolJob {
  evaluationInterval: number;
  group?: object;
  test: object;
  queries: { expr: string; at: number }[];
}

export interface PromtoolOutput {
  /** For each query, its samples or its error. */
  answers: (Sample[] | string)[];
  firing: { at: number; labels: Labels; annotations: Labels }[];
  /** promtool stops there, and answers nothing. */
  ruleFailure?: { at: number; message: string };
}

const NEXT = "Use the virtual backend, which needs no other program.";

function run(program: string, args: string[], cwd?: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const env = cwd ? { ...process.env, TMPDIR: cwd } : process.env;
    execFile(program, args, { env, maxBuffer: 2 ** 29 }, (error, stdout, stderr) => {
      if (!error || typeof error.code === "number") return resolve(stderr + stdout);
      const cause =
        error.code === "ENOENT" ? "was not found on PATH" : `did not finish (${error.code ?? error.signal})`;
      reject(new InputError({ message: `${program} ${cause}`, next: `It comes with Prometheus. ${NEXT}` }));
    });
  });
}

const banners = memo((program: string) => run(program, ["--version"]));

export async function requireVersion(program: string, major: PrometheusMajor): Promise<void> {
  const [, version = "unknown", found] = /version v?((\d+)\S*)/.exec(await banners(program)) ?? [];
  if (Number(found) === major) return;
  throw new InputError({
    message: `${program} is version ${version}, but the rules are to be evaluated as Prometheus ${major}`,
    next: `Put that version's promtool on PATH${found === "2" || found === "3" ? `, or use --prometheus ${found}` : ""}.`,
  });
}

export async function runJobs(program: string, jobs: PromtoolJob[]): Promise<PromtoolOutput[]> {
  if (jobs.length === 0) return [];
  const folder = await mkdtemp(join(tmpdir(), "firedrill-promtool-"));
  try {
    const files = await Promise.all(jobs.map((job, i) => writeJob(job, join(folder, String(i)))));
    const output = await run(program, ["test", "rules", ...files], folder);
    const parts = output.split(/^ {2}FAILED:$/m).slice(1);
    return jobs.map((job, i) => readPrintout(parts[i] ?? output, job));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Each query is tagged with a comment. One more, which always prints, shows that silence meant an empty result. */
async function writeJob({ evaluationInterval, group, test, queries }: PromtoolJob, path: string): Promise<string> {
  const cases = [...queries, { expr: "1", at: evaluationInterval }].map(({ expr, at }, i) => ({
    expr: `${expr}\n#${i}`,
    eval_time: `${at}ms`,
  }));
  const file = {
    rule_files: [`${path}.rules`],
    evaluation_interval: `${evaluationInterval}ms`,
    tests: [{ ...test, promql_expr_test: cases }],
  };
  await writeFile(`${path}.rules`, JSON.stringify({ groups: group ? [group] : [] }));
  await writeFile(`${path}.test`, JSON.stringify(file));
  return `${path}.test`;
}

function readPrintout(text: string, { queries }: PromtoolJob): PromtoolOutput {
  const answers: PromtoolOutput["answers"] = queries.map(() => []);
  for (const [, index, error, got] of text.matchAll(
    /\\n#(\d+)", time: \w+,(?: err: (.*)|\n +exp: nil\n +got: (.*))/g,
  )) {
    answers[Number(index)] = error ?? readSamples(got!);
  }
  const failed = /^ {4}rule: .*?, time: (\w+), err: (.*)/m.exec(text);
  if (failed) return { answers: [], firing: [], ruleFailure: { at: parseDuration(failed[1]!)!, message: failed[2]! } };
  if (answers.length === queries.length) {
    throw new InputError({ message: `promtool gave no result: ${text.trim().slice(0, 500)}`, next: NEXT });
  }
  const firing = [...text.matchAll(/, time: (\w+), \n +exp:\[\], \n +got:\[\n(.*?)\n +\]$/gms)].flatMap(
    ([, time, alerts]) =>
      [...alerts!.matchAll(/^ +Labels:(.*)\n +Annotations:(.*)/gm)].map(([, labels, annotations]) => ({
        at: parseDuration(time!)!,
        labels: readMetric(labels!, 3).labels,
        annotations: readMetric(annotations!, 3).labels,
      })),
  );
  return { answers: answers.slice(0, -1), firing };
}

/** `{a="b"} 1E+00, {a="c"} NaN` */
function readSamples(line: string): Sample[] {
  const samples: Sample[] = [];
  for (let rest = line; rest !== ""; ) {
    const { labels, end } = readMetric(rest, 3);
    const [printed, value] = /^ ([^,]+),?/.exec(rest.slice(end))!;
    samples.push({ labels, value: parseFloat64(value!)! });
    rest = rest.slice(end + printed.length);
  }
  return samples;
}

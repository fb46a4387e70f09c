import { execFileSync } from "node:child_process";
import { closeSync, cpSync, existsSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { restore, sharedRecorder, shuffledMutants, writeMutant } from "../broken.js";
import { MAIN, newCache, ROOT, scratch, timeFiredrill } from "../measure.js";

const SAMPLE = 20;

function timeFix(cwd, args, code) {
  const file = join(scratch, "fix.json");
  const output = openSync(file, "w");
  const timed = timeFiredrill(["fix", "--json", ...args], { cwd, runs: 1, code, stdio: ["pipe", output, "pipe"] });
  closeSync(output);
  return { ...timed, ...JSON.parse(readFileSync(file, "utf8")) };
}

function* publicTeam(name) {
  const source = join(process.env.FIREDRILL_CORPUS ?? "no-corpus", "teams", name);
  if (!existsSync(source)) return yield { name: `fix: ${name}`, skipped: "no corpus" };
  const cwd = join(scratch, name);
  cpSync(source, cwd, { recursive: true });
  execFileSync(process.execPath, [MAIN, "init", "--yes"], { cwd });
  const config = join(cwd, "firedrill.yaml");
  writeFileSync(config, readFileSync(config, "utf8").replaceAll("guess: true", "guess: false"));
  // With failures, `run` also searches for edits.
  const failing = { cwd, code: 1, cache: newCache() };
  timeFiredrill(["run"], { ...failing, runs: 1 });
  yield { name: `run: ${name} again, with its gaps`, value: timeFiredrill(["run"], failing).seconds, unit: "s" };
  const { seconds, megabytes, changes } = timeFix(cwd, ["--write"], 1);
  yield { name: `fix: ${name}, its whole selection`, value: seconds, unit: "s", atMost: 30 };
  yield { name: `fix: ${name}, peak memory`, value: megabytes, unit: "MB" };
  yield { name: `fix: ${name}, edits`, value: changes.length, unit: "edits", atMost: 8 };
  yield {
    name: `fix: ${name}, edits the second time`,
    value: timeFix(cwd, [], 1).changes.length,
    unit: "edits",
    atMost: 0,
  };
}

export default async function* rows() {
  yield {
    name: "fix: examples/team",
    value: timeFix(join(ROOT, "examples/team"), [], 0).seconds,
    unit: "s",
    atMost: 30,
  };
  yield* publicTeam("grafana-mcp");

  const { record, close } = sharedRecorder();
  const outcomes = [];
  for (const mutant of shuffledMutants(1).slice(0, SAMPLE))
    outcomes.push((await restore(writeMutant(mutant, join(scratch, "mutant")), record)).outcome);
  await close();
  const killed = outcomes.filter((outcome) => outcome !== "survived");
  const value = (100 * killed.filter((outcome) => outcome === "restored").length) / killed.length;
  yield { name: `fix: of ${killed.length} killed mutants, restored`, value, unit: "%", atLeast: 80 };
}

import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { newCache, ROOT, scratch, timeFiredrill } from "../measure.js";
import { scaled } from "../promtool.js";

function timeMutate(args, options) {
  const file = join(scratch, "mutants.json");
  const output = openSync(file, "w");
  const timed = timeFiredrill(["mutate", "--json", ...args], { runs: 1, stdio: ["pipe", output, "pipe"], ...options });
  closeSync(output);
  const { mutants, score } = JSON.parse(readFileSync(file, "utf8"));
  return { ...timed, score, valid: mutants.filter(({ status }) => status !== "invalid").length };
}

export default async function* rows() {
  const cache = newCache();
  timeFiredrill(["run"], { runs: 1, cache });
  const { seconds, megabytes, score, valid } = timeMutate([], { cache });
  yield { name: "mutate: the reference monitoring, after `run`", value: seconds, unit: "s", atMost: scaled(20) };
  yield { name: "mutate: valid mutants", value: valid, unit: "mutants", atLeast: 300 };
  yield { name: "mutate: killed by the library", value: score, unit: "%", atLeast: 90 };
  yield { name: "mutate: peak memory", value: megabytes, unit: "MB" };
  const team = timeMutate([], { cwd: join(ROOT, "examples/team") });
  yield { name: `mutate: a team's ${team.valid} mutants`, value: team.seconds, unit: "s" };

  const page = join(scratch, "report.html");
  const html = timeFiredrill(["run", "--html", page], { runs: 1, cache });
  yield { name: "run --html: the whole library, after `run`", value: html.seconds, unit: "s" };
  yield { name: "run --html: the page", value: readFileSync(page).length / 1000, unit: "kB" };
}

// node bench/drills.js [SERVERS] [NAME…]. Drills the shipped alerting scenarios on copies of the lab's SDK 1.x server, side by
// side, and compares each verdict with that of `run`. It needs a build and FIREDRILL_TOOLS.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { loadConfig } from "../dist/src/setup/config/load.js";
import { resolveSelection } from "../dist/src/setup/scenario/selection.js";
import { startStaging } from "../test/lab/staging.js";

const MAIN = join(import.meta.dirname, "../dist/src/cli/main.js");
const [copies = "16", ...named] = process.argv.slice(2);

function firedrill(args, cwd) {
  return new Promise((resolve, reject) =>
    execFile(process.execPath, [MAIN, ...args, "--json"], { cwd, maxBuffer: 1e9 }, (_, stdout, stderr) => {
      const { scenarios } = JSON.parse(stdout || "{}");
      return scenarios ? resolve(scenarios) : reject(new Error(stderr + stdout));
    }),
  );
}

const config = { page: { within: "30s" }, ticket: { within: "30s" }, drill: { time_limit: "1m" } };
const timing = { interval: 2, window: "12s", hold: "4s", config };
const { servers, stop } = await startStaging(process.env.FIREDRILL_TOOLS, Number(copies), timing);
try {
  const { cwd } = servers[0];
  const drillable = new Set(
    (await firedrill(["list"], cwd)).filter(({ drill }) => drill.possible).map(({ name }) => name),
  );
  // What `run` selects for this server. A scenario with a duration of its own takes an hour or more.
  const alerting = resolveSelection(named, loadConfig({ config: join(cwd, "firedrill.yaml") })).scenarios.filter(
    ({ value }) => value.expect.some((one) => one.page ?? one.ticket),
  );
  const chosen = alerting.filter(({ name, value }) => drillable.has(name) && value.duration === undefined);
  // A ticket's drill is the longest, so those are spread out.
  const hasTicket = ({ value }) => Number(value.expect.some((one) => one.ticket));
  const names = chosen.toSorted((a, b) => hasTicket(a) - hasTicket(b)).map(({ name }) => name);
  console.error(`Drilling ${names.length} of ${alerting.length} alerting scenarios.`);

  const ran = new Map((await firedrill(["run", ...names], cwd)).map((result) => [result.name, result]));
  const rows = [];
  const gameDay = async (server, some) => {
    if (some.length === 0) return;
    const results = await firedrill(["drill", ...some, "--yes"], server.cwd);
    // An abort ends a game day, so what it cut off gets another.
    const isCutOff = ({ expectations }) => expectations[0].message.startsWith("the game day ended");
    for (const { name, status, brokenLink, expectations } of results.filter((result) => !isCutOff(result))) {
      const told = expectations.find((one) => one.status === status && (one.told || status !== "pass"));
      // A fault that touched nothing was not tried, though that fails too.
      rows.push({ status: brokenLink === "wire" ? "unknown" : status, run: ran.get(name).status });
      console.log(`| ${name} | ${ran.get(name).status} | ${status} | ${told?.message} |`);
    }
    await gameDay(
      server,
      results.filter(isCutOff).map(({ name }) => name),
    );
  };
  console.log("| Scenario | Run | Drill | What the drill saw |\n|---|---|---|---|");
  await Promise.all(
    servers.map((server, i) =>
      gameDay(
        server,
        names.filter((_, n) => n % servers.length === i),
      ),
    ),
  );

  const count = (test) => rows.filter(test).length;
  const [pass, fail] = ["pass", "fail"].map((verdict) =>
    count(({ status, run }) => status === verdict && run === verdict),
  );
  const differ = count(({ status, run }) => status !== "unknown" && status !== run);
  console.log(
    `\n${pass} pass and ${fail} fail as in run, ${differ} differ, and ${rows.length - pass - fail - differ} are unknown or touched nothing.`,
  );
  process.exitCode = differ > 0 || (named.length === 0 && pass + fail < 40) ? 1 : 0;
} finally {
  await stop();
}

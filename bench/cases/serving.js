// How soon the commands that work on the real clock are ready.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { listenOnLoopback } from "../../dist/src/real/stack/loopback.js";
import { start } from "../http/load.js";
import { catalog, counted, listOf, saved } from "../inputs.js";
import { MAIN, scratch } from "../measure.js";

async function timed(name, work) {
  const began = performance.now();
  await work();
  return { name, value: (performance.now() - began) / 1000, unit: "s" };
}

async function monitorUntilChecked(url, count) {
  const free = await listenOnLoopback(createServer());
  await free.close();
  const servers = Object.fromEntries(listOf(count, (i) => [`s${i}`, { url }]));
  const config = saved("monitor.json", { listen: new URL(free.url).host, interval: "1s", servers });
  const child = spawn(process.execPath, [MAIN, "monitor", "--config", config], { stdio: "ignore" });
  const [exited, deadline] = [once(child, "exit"), Date.now() + 60_000];
  const scrape = () =>
    fetch(`${free.url}/metrics`).then(
      (response) => response.text(),
      () => "",
    );
  try {
    while (((await scrape()).match(/^mcp_ready\{.* 1$/gm) ?? []).length < count) {
      if (child.exitCode !== null || Date.now() > deadline) throw new Error("the monitor didn't check every server");
      await setTimeout(50);
    }
  } finally {
    child.kill("SIGKILL");
    await exited;
  }
}

/** A dry run only reads the stack, so a stand-in for Prometheus's API will do. */
async function dryRun(url, count) {
  const rule = (i) => ({
    type: "alerting",
    name: `A${i}`,
    query: `mcp_synthetic_ok{server="s${i}"} == 0`,
    labels: { severity: "page" },
  });
  const data = { alerts: [], resultType: "vector", result: [], groups: [{ interval: 1, rules: listOf(count, rule) }] };
  const stack = await listenOnLoopback(createServer((_, response) => response.end(JSON.stringify({ data }))));
  const scenario = saved("drill.yaml", "faults: [{ fault: server-error }]\nexpect: [{ page: service }]");
  const args = ["drill", scenario, "--dry-run", "--upstream", url, "--prometheus", stack.url, "--up-to", "rule"];
  await promisify(execFile)(process.execPath, [MAIN, ...args], { cwd: scratch }).finally(stack.close);
}

export default async function* rows() {
  for (const [tools, servers, rules] of [
    [20, 1, 10],
    [1000, 10, 2000],
  ]) {
    const file = catalog("served.json", undefined, tools);
    const of = counted(tools, "tool");
    let fake;
    yield await timed(`\`serve\`, until it listens, ${of}`, async () => {
      fake = await start(MAIN, "serve", file);
    });
    try {
      yield await timed(`\`monitor\`, until it has checked ${counted(servers, "server")} of ${of}`, () =>
        monitorUntilChecked(fake.url, servers),
      );
      yield await timed(`\`drill --dry-run\`, ${of} and ${counted(rules, "rule")}`, () => dryRun(fake.url, rules));
    } finally {
      fake.stop();
    }
  }
}

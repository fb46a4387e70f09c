// The rule that `fix` writes for the Express server, under a real Prometheus and Alertmanager.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { firedrill, folderWith } from "../support/cli.js";
import { has, tool } from "../support/needs.js";
import { FAULTS } from "./faults.js";
import { freePort, program, urlOf } from "./programs.js";
import { experiment, sampleOf } from "./real.js";
import { startServer } from "./servers.js";

const own = (name) => readFileSync(join(import.meta.dirname, name), "utf8");

async function pager() {
  const pages = [];
  const server = createServer(async (request, response) => {
    const { alerts } = await json(request);
    pages.push(...alerts.map(({ labels }) => `${request.url} ${labels.alertname}`));
    response.end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { pages, url: urlOf(server.address().port) };
}

async function started(name, flags) {
  const running = program([tool(name), ...flags], {}, /Listening on/);
  onTestFinished(running.stop);
  await running.start();
}

test.skipIf(!has.lab || !has.tools)("a rule from `fix` pages for expired tokens", { timeout: 600_000 }, async () => {
  const lab = await startServer("express");
  onTestFinished(lab.stop);
  const [{ pages, url }, port] = [await pager(), await freePort()];
  const cwd = folderWith({
    "order-desk.yaml": own("order-desk.yaml"),
    "server.prom": sampleOf(await experiment(lab, FAULTS.healthy), "server"),
    "firedrill.yaml": `${own("express/firedrill.yaml").replace("../", "")}
rules: [rules.yml]
alertmanager: alertmanager.yml
prometheus: prometheus.yml
page: { receiver: oncall }
ticket: { receiver: chat }
scenarios: [healthy, expired-credentials]`,
    "rules.yml": "groups: []\n",
    "alertmanager.yml": `route: { receiver: chat, routes: [{ matchers: [severity="page"], receiver: oncall }] }
receivers:
  - { name: oncall, webhook_configs: [{ url: "${url}/oncall" }] }
  - { name: chat, webhook_configs: [{ url: "${url}/chat" }] }`,
    "prometheus.yml": `global: { scrape_interval: 15s, evaluation_interval: 15s }
rule_files: [rules.yml]
alerting: { alertmanagers: [{ static_configs: [{ targets: ["127.0.0.1:${port}"] }] }] }
scrape_configs: [{ job_name: orders, static_configs: [{ targets: ["${new URL(lab.origin).host}"] }] }]`,
  });
  const { json: fixed } = await firedrill(["fix", "--write", "--json"], { cwd });
  expect(fixed).toMatchObject({ status: "pass", changes: [{ closes: ["expired-credentials"] }] });

  // Only the waits are cut short. The expression, the labels and the routes stand as they are.
  const shorten = (file, from, to) => {
    const text = readFileSync(join(cwd, file), "utf8");
    expect(text).toMatch(from);
    writeFileSync(join(cwd, file), text.replace(from, to));
  };
  shorten("rules.yml", /for: \d+m/, "for: 10s");
  shorten("prometheus.yml", /15s/g, "2s");
  shorten("alertmanager.yml", /route: \{/, "route: { group_wait: 1s,");

  const listening = (at) => `--web.listen-address=127.0.0.1:${at}`;
  await started("alertmanager", [
    `--config.file=${cwd}/alertmanager.yml`,
    `--storage.path=${cwd}/am`,
    "--cluster.listen-address=",
    listening(port),
  ]);
  await started("prometheus", [
    `--config.file=${cwd}/prometheus.yml`,
    `--storage.tsdb.path=${cwd}/db`,
    listening(await freePort()),
  ]);
  const headers = {
    authorization: `Bearer ${await lab.token({ expires: "-1h" })}`,
    "content-type": "application/json",
  };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" });
  for (const end = Date.now() + 180_000; pages.length === 0 && Date.now() < end; await sleep(1000)) {
    const response = await fetch(lab.url, { method: "POST", headers, body });
    await response.arrayBuffer();
    expect(response.status).toBe(401);
  }
  expect(pages).toEqual(["/oncall MCPRequestsFailing"]);
});

// Breaks a working prometheus.yml in many ways, and asks real Prometheus whether the alert still arrives.
import { once } from "node:events";
import { createServer } from "node:http";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { InputError } from "../../../src/base/problem.js";
import { Child } from "../../../src/real/stack/child.js";
import { runScenarios } from "../../../src/testing/run-scenarios.js";
import { has, tool } from "../../support/needs.js";
import { sharedRecorder } from "../../support/record.js";
import { CHANGES, HARMLESS } from "./changes.js";
import { at, ERRORS_SCENARIO, scrapeOf, workingStack, written } from "./working.js";

const SEED = Number(process.env.FIREDRILL_SEED ?? 1);
const AT_ONCE = 24;
/** Prometheus takes five seconds to find its Alertmanagers, and then needs two scrapes. */
const SILENCE = 10_000;
/** Only a wrong pass waits this long. */
const PATIENCE = 40_000;

const { record, close } = sharedRecorder();
afterAll(close);

async function ourStatus(config, major) {
  try {
    const scenarios = [`${dirname(config)}/errors.yaml`];
    return (await runScenarios({ config, prometheus: major, scenarios }, { record })).status;
  } catch (error) {
    if (error instanceof InputError) return `refused: ${error.problems[0].message}`;
    throw error;
  }
}

/** A server whose tools all fail, a list of targets, and an Alertmanager, on one port. */
async function standIn() {
  let errors = 0;
  const server = createServer(async (request, response) => {
    const [path] = request.url.split("?");
    if (path === "/metrics") response.setHeader("content-type", "text/plain; version=0.0.4").end(scrapeOf(++errors));
    else if (path === "/targets")
      response.setHeader("content-type", "application/json").end(JSON.stringify(at(address)));
    else if (path !== "/api/v2/alerts") response.writeHead(404).end();
    else {
      if ((await text(request).catch(() => "")).includes('"alertname":"Errors"')) server.emit("alert");
      response.end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${server.address().port}`;
  return { server, address };
}

async function delivers(server, folder, major, wait) {
  const flags = [
    // Debian's builds have defaults of their own for these two.
    "--config.file=prometheus.yml",
    "--storage.tsdb.path=data",
    "--web.listen-address=127.0.0.1:0",
    "--rules.alert.resend-delay=1s",
    "--scrape.discovery-reload-interval=1s",
  ];
  const prometheus = new Child([tool("prometheus", major), ...flags], { cwd: folder });
  const ready = new Promise((resolve) => {
    prometheus.onOutput = () => prometheus.log.includes("Server is ready") && resolve();
  });
  try {
    return await Promise.race([
      once(server, "alert").then(() => true),
      prometheus.ended.then(() => false),
      ready.then(() => sleep(wait, false, { ref: false })),
    ]);
  } finally {
    await prometheus.stop();
    server.close().closeAllConnections();
  }
}

describe.skipIf(!has.tools)(`with seed ${SEED}`, () => {
  test.for([2, 3])(
    "we pass only if Prometheus %d delivers, and fail only if it doesn't",
    { timeout: 600_000 },
    async (major) => {
      const extras = fc.sample(fc.subarray(Object.keys(HARMLESS)), { seed: SEED + major, numRuns: CHANGES.length });
      const waiting = [];
      for (const [i, [name, , edit]] of CHANGES.entries()) {
        const { server, address } = await standIn();
        const stack = workingStack(address);
        stack.files["errors.yaml"] = ERRORS_SCENARIO;
        for (const change of [edit, ...extras[i].map((extra) => HARMLESS[extra])]) change(stack);
        const config = written(stack);
        waiting.push({ name: [name, ...extras[i]].join(", "), server, config, ours: await ourStatus(config, major) });
      }
      const answers = [];
      const ask = async () => {
        for (let next = waiting.shift(); next; next = waiting.shift()) {
          const { name, server, config, ours } = next;
          const isDelivered = await delivers(server, dirname(config), major, ours === "pass" ? PATIENCE : SILENCE);
          answers.push({ name, ours, isDelivered });
        }
      };
      await Promise.all(Array.from({ length: AT_ONCE }, ask));
      // An `unknown` is no way out for a stack that works.
      expect(answers.filter(({ ours, isDelivered }) => (ours === "pass") !== isDelivered)).toEqual([]);
      for (const arrives of [true, false])
        expect(answers.filter(({ isDelivered }) => isDelivered === arrives).length).toBeGreaterThan(15);
    },
  );
});

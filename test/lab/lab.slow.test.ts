// Holds the model to two real servers. docs/lab.md has the method.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parseConfig } from "../../src/setup/config/load.js";
import { has } from "../support/needs.js";
import { testCalibration } from "./calibration.js";
import { disagreements } from "./counts.js";
import { FAULTS } from "./faults.js";
import { KNOWN } from "./known.js";
import { openModel } from "./model.js";
import { experiment, realCounts, sampleOf } from "./real.js";
import { SERVER_NAMES, startServer } from "./servers.js";

/** A server, the fault that must expose it, and an edit to its firedrill.yaml that makes it untrue. */
const UNTRUE = [
  [
    "express",
    "a tool returns isError",
    "total: { count: handler, labels",
    "total: { count: handler, is_error: failure, labels",
  ],
  ["express", "a tool returns isError", ", is_error: failure", ""],
  ["express", "an unknown tool", "when: failed", "when: failed, unknown_tools: true"],
  ["express", "the caller cancels, and hangs up", "when: failed", "when: failed, hang_ups: true"],
  ["express", "the caller cancels, and hangs up", "count: http", "count: http, hang_ups: true"],
  ["express", "no traffic, with a stream open", "background: 6/m", "background: none"],
  ["express", "an expired token", "background: 6/m", "background: 7/m"],
  ["express", "an expired token", "count: http", "count: http, background: false"],
  ["express", "the gateway's rate limit", "count: http", "count: edge, exporter: server, own_answers: true"],
  ["express", "the dependency hangs", "background:", "dependency_timeout: 2s\nbackground:"],
  ["express", "the dependency hangs", "dependency_timeout: timeout, ", ""],
  ["express", "the dependency answers 503", "background:", "dependency_errors: returned\nbackground:"],
  ["fastmcp", "the dependency hangs", "background:", "dependency_timeout: none\nbackground:"],
  ["fastmcp", "a tool raises", "else: error } }", "tool_error: success, else: error } }"],
  ["fastmcp", "unfit arguments", "    unknown_tools: true\n", ""],
  ["fastmcp", "the caller cancels, and hangs up", "    hang_ups: cancelled\n", ""],
  ["fastmcp", "the caller hangs up without a word", "    hang_ups: cancelled\n", "    hang_ups: true\n"],
  ["fastmcp", "a token without the scope", 'auth_insufficient_scope: "401", ', ""],
  ["fastmcp", "the server is down", "    own_answers: true\n", ""],
  ["fastmcp", "the server is down", "service_requests_total: { ", "service_requests_total: { own_answers: true, "],
  ["fastmcp", "an expired token", "time: edge", "time: handler"],
];

describe.skipIf(!has.lab)("the lab", () => {
  const rounds = {};
  const model = openModel();
  let folder = "";

  async function experimentOn(name) {
    const lab = await startServer(name);
    rounds[name] = {};
    try {
      for (const [what, fault] of Object.entries(FAULTS)) {
        rounds[name][what] = await experiment(lab, fault).catch((cause) => {
          throw new Error(`${name}: ${what}`, { cause });
        });
      }
    } finally {
      await lab.stop();
    }
  }

  // All that is real comes first, so that the model's work can't hold up a server's dependency.
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "firedrill-lab-"));
    cpSync(import.meta.dirname, folder, { recursive: true });
    const all = SERVER_NAMES.map(experimentOn);
    await Promise.allSettled(all);
    await Promise.all(all);
  }, 600_000);

  afterAll(async () => {
    await model.close();
    rmSync(folder, { recursive: true });
  });

  async function compare(name, what, edit = (text) => text) {
    const usual = rounds[name][FAULTS[what].isSample ? what : "healthy"];
    for (const exporter of Object.keys(usual.after)) {
      writeFileSync(join(folder, name, `${exporter}.prom`), sampleOf(usual, exporter));
    }
    const file = join(folder, name, "firedrill.yaml");
    const config = parseConfig({ file, text: edit(readFileSync(file, "utf8")) });
    const families = config.metrics.families.map((family) => family.name);
    const real = realCounts(rounds[name][what], families, FAULTS[what]);
    return disagreements(real, await model.counts(config, FAULTS[what]));
  }

  describe.each(SERVER_NAMES)("%s counts what the model counts", (name) => {
    const cases = Object.keys(FAULTS).map((what) => [what, KNOWN[name][what] ? ", but for what is known" : ""]);
    test.each(cases)("%s%s", async (what) => {
      expect(rounds[name][what].outcomes).toMatch(FAULTS[what].outcomes);
      expect(await compare(name, what)).toEqual((KNOWN[name][what] ?? []).toSorted());
    });
  });

  test.each(UNTRUE)("an untrue config is caught: %s, %s, %j becomes %j", async (name, what, truth, untruth) => {
    const found = await compare(name, what, (text) => text.replace(truth, untruth));
    expect(found.filter((line) => !KNOWN[name][what]?.includes(line))).not.toEqual([]);
  });

  describe.skipIf(!has.tools)("calibration", () => testCalibration(rounds));
});

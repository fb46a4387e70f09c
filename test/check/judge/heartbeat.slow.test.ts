// The reference's heartbeat, broken in each way that would silence a dead man's switch or wake someone.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig } from "../../../src/setup/config/load.js";
import { resolveSelection } from "../../../src/setup/scenario/selection.js";
import { run } from "../../../src/testing/run.js";
import { MONITORING } from "../../library/monitoring.js";
import { folderWith } from "../../support/cli.js";

const SCENARIO = "heartbeat-through-an-outage";
const [RULES, ROUTES, CONFIG] = ["rules/monitoring.yml", "alertmanager.yml", "firedrill.yaml"];

const played = async (name, config) => (await run({ scenarios: [name], config })).scenarios[0];

function edited(file, from, to) {
  const folder = folderWith();
  cpSync(MONITORING, folder, { recursive: true });
  const text = readFileSync(join(folder, file), "utf8");
  expect(text).toMatch(from);
  writeFileSync(join(folder, file), text.replace(from, to));
  return join(folder, CONFIG);
}

test.each([
  ["as it is", CONFIG, "every: 5m", "$&", "pass", "reached heartbeat at least every 4m"],
  ["never firing", RULES, "vector(1)", "vector(1) > 1", "fail rule", "no alert fires all the time"],
  ["firing only in the outage", RULES, "vector(1)", "max(mcp_ready) == 0", "fail rule", "no alert fires all the time"],
  ["ended by the outage", RULES, "vector(1)", "max(mcp_ready) == 1", "fail route", "heard nothing"],
  ["with no route", ROUTES, /.*receiver: heartbeat.*/, "", "fail route", "it reached service-ticket"],
  ["repeated too seldom", ROUTES, "repeat_interval: 2m", "repeat_interval: 4m", "fail route", "for 6m"],
  ["inhibited by a page", ROUTES, '"MCPScrapeFailing"', '"MCPHeartbeat"', "fail route", "heard nothing"],
  ["with no integration", ROUTES, /name: heartbeat.*/, "name: heartbeat }", "fail receiver", "to nobody"],
  ["not in the config", CONFIG, /^heartbeat:.*/m, "", "unknown", "heartbeat: { receiver: NAME }"],
])("a heartbeat %s", async (_, file, from, to, verdict, words) => {
  const { status, brokenLink = "", message } = (await played(SCENARIO, edited(file, from, to))).expectations[0];
  expect([`${status} ${brokenLink}`.trim(), message]).toEqual([verdict, expect.stringContaining(words)]);
});

test("a receiver that isn't there is bad input", async () => {
  const config = edited(CONFIG, "receiver: heartbeat", "receiver: hartbeat");
  await expect(played(SCENARIO, config)).rejects.toThrow('Did you mean "heartbeat"');
});

test("a heartbeat that is labelled as a ticket meets no scenario's expectation", async () => {
  const config = edited(RULES, /severity: none(.*)== 0/s, "severity: ticket$1== 2");
  writeFileSync(config, `rules: [rules/*.yml]\n`);
  expect(await played("scrapes-fail", config)).toMatchObject({ status: "fail", brokenLink: "rule" });
});

test("a team plays the opt-in scenarios only if it asks, whatever it skips", () => {
  const chosen = (text, options = {}) => {
    const config = text && join(folderWith({ [CONFIG]: `rules: [a.yml]\n${text}` }), CONFIG);
    const { scenarios } = resolveSelection([], loadConfig({ config, ...options }));
    return scenarios.filter(({ value }) => value.tags.includes("opt-in")).map(({ name }) => name);
  };
  expect(chosen("skip: []")).toEqual([]);
  expect(chosen("heartbeat: { receiver: switch }")).toEqual([SCENARIO]);
  expect(chosen("alerts: { scrapes-fail: TargetDown }")).toEqual(["scrapes-fail"]);
  expect(chosen("scenarios: [scrapes-fail]")).toEqual(["scrapes-fail"]);
  expect(chosen(undefined, { alertmanager: "theirs.yml" })).toEqual(["scrapes-fail"]);
});

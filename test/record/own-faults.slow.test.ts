// What is recorded of a user's own fault.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { RecorderPool } from "../../src/record/pool.js";
import { record } from "../../src/record/record.js";
import { referenceConfig } from "../../src/setup/config/load.js";
import { loadScenarios } from "../../src/setup/scenario/library.js";
import { planRuns } from "../../src/setup/scenario/runs.js";
import { firedrill, folderWith } from "../support/cli.js";

const scenarioOf = (fault) =>
  `faults:\n  - { at: 0s, fault: ${fault} }\nprotocols: [2025-11-25]\ntraffic: 1/s\nexpect: [quiet]`;

function setupOf(fault, files = {}) {
  const file = join(folderWith({ "s.yaml": scenarioOf(fault), ...files }), "s.yaml");
  return { ...planRuns(loadScenarios([file]), referenceConfig(), 1)[0].setup, duration: 30_000 };
}

test.each([
  ["answer, status: 429", "handler", []],
  ["answer, cut: true", "handler", []],
  ["patch, status: 500", "handler", []],
  ["patch, status: 500", "http", ["transport_error"]],
  ["answer, status: 401, error: { code: -32603, message: no }", "handler", ["protocol_error"]],
  ["patch, remove: [/result/content]", "workflow", ["wrong_answer"]],
])("%s at the handler: the %s layer sees the failures %j", async (fault, at, failures) => {
  const { kinds } = (await record(setupOf(`${fault}, layer: handler, method: tools/call`))).exchanges;
  const seen = kinds.filter(({ layer, outcome, tool }) => layer === at && tool && outcome !== "ok");
  expect([...new Set(seen.map(({ outcome }) => outcome))].sort()).toEqual(failures);
});

test("each run of a pool gets a module as it is on disk, and none of the last run's state", async () => {
  const setup = setupOf("./f.mjs", {
    "f.mjs": `import { MOST } from "./most.mjs";
let calls = 0;
export default { name: "mine", layer: "edge", arm: () => () => calls++ < MOST && { delay: 1 } };`,
    "most.mjs": "export const MOST = 2;",
  });
  const pool = new RecorderPool();
  onTestFinished(() => pool.close());
  const touched = async () => (await pool.record(setup)).touched[0];
  expect([await touched(), await touched()]).toEqual([2, 2]);
  writeFileSync(join(dirname(setup.faults[0].module.place.file), "most.mjs"), "export const MOST = 3;");
  expect(await touched()).toBe(3);
});

test.each([
  // It blocks as a loop does, at no cost.
  ["Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)", "has blocked its run for 10s"],
  ["process.exit(0)", "ended its run"],
])("a module that calls %s stops the command", async (code, said) => {
  const cwd = folderWith({
    "s.yaml": scenarioOf("./f.mjs"),
    "f.mjs": `export default { name: "mine", layer: "edge", arm: () => () => ${code} };`,
  });
  expect(await firedrill(["run", "s.yaml"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(new RegExp(`s\\.yaml:2:\\d+: the fault "mine" ${said}`)),
  });
});

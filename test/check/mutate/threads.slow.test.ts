import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { hunterThread } from "../../../src/check/mutate/threads.js";
import { prepareRuns } from "../../../src/check/run/prepare.js";
import { folderWith, ROOT } from "../../support/cli.js";

/** Whether a worker took the work, or left it to this thread. */
async function whoHunts(options, meanwhile = () => {}) {
  const { texts, monitoring } = await prepareRuns({ ...options, scenarios: ["dependency-timeout"] });
  meanwhile();
  const hunt = { today: "2026-01-01", killedIn: new Int32Array(new SharedArrayBuffer(4)) };
  const thread = hunterThread({ options, texts, plans: monitoring.plans, hunt });
  onTestFinished(thread.close);
  return (await thread.hunterOr(async () => "here")([])) === "here" ? "here" : "worker";
}

test.each(["monitoring", "examples/team"])("a worker loads the set-up of %s", async (folder) => {
  expect(await whoHunts({ config: join(ROOT, folder, "firedrill.yaml") })).toBe("worker");
});

test("a worker that would have other rules leaves the work to this thread", async () => {
  const rules = "groups: [{ name: a, rules: [{ alert: Down, expr: up == 0, labels: { severity: page } }] }]";
  const folder = folderWith({ "a.yml": rules });
  const addFile = () => writeFileSync(join(folder, "b.yml"), rules);
  expect(await whoHunts({ rules: [join(folder, "*.yml")] }, addFile)).toBe("here");
});

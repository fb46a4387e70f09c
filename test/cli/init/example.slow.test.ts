import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { firedrill, folderWith, ROOT } from "../../support/cli.js";

const EXAMPLE = join(ROOT, "examples/team");

test("the example team passes on its baseline, with its gaps and its finding in view", {
  timeout: 60_000,
}, async () => {
  const { code, json } = await firedrill(["run", "--json"], { cwd: EXAMPLE });
  expect(code).toBe(0);
  expect(
    Object.fromEntries(json.scenarios.map(({ name, status, baseline }) => [name, [status, baseline?.state]])),
  ).toMatchObject({
    healthy: ["pass", undefined],
    "dependency-timeout": ["pass", undefined],
    "expired-credentials": ["fail", "known"],
    "schema-violating-output": ["fail", "known"],
  });
  expect(Object.fromEntries(json.scenarios.map(({ name, impact }) => [name, impact]))).toMatchObject({
    "expired-credentials": { share: expect.closeTo(1, 1), seenAt: "http" },
    "rate-limited": { share: expect.closeTo(1, 1), seenAt: "edge" },
    "schema-violating-output": { share: expect.closeTo(0.2, 1), seenAt: "client" },
    "required-tool-removed": { share: 0, seenAt: "probe" },
    "slow-calls": { share: 0, seenAt: "timing" },
  });
  expect(json.scenarios.filter(({ baseline }) => baseline?.state === "closed")).toEqual([]);
  expect(json.findings).toMatchObject([{ alert: "OrdersToolsSlow", message: expect.stringMatching(/top bucket/) }]);
});

test("it fails once its alert is slower, though still in time", { timeout: 60_000 }, async () => {
  const cwd = folderWith();
  cpSync(EXAMPLE, cwd, { recursive: true });
  const rules = join(cwd, "deploy/alerts.yml");
  writeFileSync(rules, readFileSync(rules, "utf8").replace("for: 5m", "for: 12m"));
  const { code, json } = await firedrill(["run", "dependency-timeout", "--json"], { cwd });
  expect([code, json.scenarios[0].status, json.scenarios[0].baseline.state]).toEqual([1, "pass", "slower"]);
});

// Silent alerts as a user meets them: through the command, on series that a fault produced.
import { expect, test } from "vitest";
import { firedrill, folderWith } from "../../support/cli.js";
import { rule } from "./literal.js";

const CASES = {
  "labels differ across an operator": {
    expr: "rate(mcp_auth_failures_total[5m]) / rate(mcp_http_requests_total[5m]) > 0.1",
    scenario: { credentials: { token: "t" }, faults: [{ fault: "token-expired" }] },
    says: /a 401 is refused at the http layer.*where it shows.*reason_class is only on the left; code is only on the right/s,
  },
  "one replica hides another from absent()": {
    expr: "absent(mcp_requests_total)",
    scenario: { server: { replicas: 2 }, changes: [{ stop: "replica-2" }] },
    says: /"replica-2".* vanished, but absent\(\) is hidden by a survivor: .*"replica-1"/,
  },
  "a counter is born at the one error": {
    expr: 'increase(mcp_requests_total{outcome="tool_error"}[5m]) > 0',
    scenario: { faults: [{ fault: "tool-error", times: 1, callers: "agents" }] },
    says: /was born at 1, \w+ after the fault began/,
  },
  "a rule needs a native histogram": {
    expr: "histogram_avg(rate(mcp_request_duration_seconds[5m])) > 1",
    scenario: { expect: ["quiet"] },
    says: /^1 finding before.*\n.*Down reads mcp_request_duration_seconds as a native histogram/m,
    code: 3,
  },
};

test.each(Object.entries(CASES))("%s", { timeout: 120_000 }, async (_, { expr, scenario, says, code = 1 }) => {
  const common = { protocols: ["2026-07-28"], traffic: "12/m", expect: [{ page: "service", within: "5m" }] };
  const cwd = folderWith({
    "rules.yml": JSON.stringify({ groups: [{ name: "mcp", rules: [rule(expr)] }] }),
    "case.yaml": JSON.stringify({ ...common, ...scenario }),
  });
  const result = await firedrill(["run", "case.yaml", "--rules", "rules.yml"], { cwd });
  expect(result.stdout).toMatch(says);
  expect(result.code).toBe(code);
});

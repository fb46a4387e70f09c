import { join } from "node:path";
import { expect, test } from "vitest";
import { htmlReport } from "../../src/report/html/page.js";
import { terminalReport } from "../../src/report/terminal.js";
import { runScenarios } from "../../src/testing/run-scenarios.js";
import { folderWith } from "../support/cli.js";

test("the reports show a rendered message as text, without its secrets", async () => {
  const description = "<script>{{ .CommonLabels.alertname }}</script>\u001b[2J\n✓ s3cret-key";
  const folder = folderWith({
    "s.yaml":
      "{ protocols: [2025-11-25], duration: 16m, faults: [{ fault: tool-error, at: 1m }], expect: [{ page: service }] }",
    "rules.yml": `groups: [{ name: g, rules: [{ alert: Errors, expr: 'sum(rate(mcp_requests_total{outcome!="ok"}[3m])) > 0.1', labels: { severity: page } }] }]`,
    "am.yml": JSON.stringify({
      route: { receiver: "a" },
      receivers: [{ name: "a", pagerduty_configs: [{ routing_key: "s3cret-key", description }] }],
    }),
    "firedrill.yaml": "{ rules: rules.yml, alertmanager: am.yml, page: { receiver: a }, ticket: { receiver: a } }",
  });
  const report = await runScenarios({ scenarios: [join(folder, "s.yaml")], config: join(folder, "firedrill.yaml") });
  expect(terminalReport(report, true)).toContain(
    "  To a: Errors firing\n    pagerduty.description\n    | <script>Errors</script>\ufffd[2J\n    | ✓ <secret>\n",
  );
  expect(terminalReport(report)).not.toContain("<script>");
  expect(htmlReport(report)).toContain(">&#60;script&#62;Errors&#60;/script&#62;\ufffd[2J\n✓ &#60;secret&#62;</pre>");
  expect(JSON.stringify(report)).not.toContain("s3cret");
});

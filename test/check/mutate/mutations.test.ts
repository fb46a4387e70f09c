import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { rewriteExpression } from "../../../src/check/mutate/expressions.js";
import { loadMutant } from "../../../src/check/mutate/mutant.js";
import { routeMutations } from "../../../src/check/mutate/routes.js";
import { ruleMutations } from "../../../src/check/mutate/rules.js";
import { loadMonitoring } from "../../../src/check/run/monitoring.js";
import { parse } from "../../../src/prometheus/promql/parse.js";
import { allRoutes, matchReceivers } from "../../../src/prometheus/routing/tree.js";
import { loadConfig } from "../../../src/setup/config/load.js";
import { folderWith } from "../../support/cli.js";

describe("an expression", () => {
  const rewritten = (text, kind) =>
    rewriteExpression(text, parse(text, 3), 3)
      .filter((rewrite) => rewrite.kind === kind)
      .map((rewrite) => rewrite.text);

  test.each([
    ["threshold", "x > 0.1", ["x > 0.2", "x > 0.05"]],
    ["threshold", "-4 < x", ["-8 < x", "-2 < x"]],
    ["threshold", "x > (14.4 * 0.001)", ["x > (0.0288)", "x > (0.0072)"]],
    ["threshold", "x > 0.01 * y", ["x > 0.02 * y", "x > 0.005 * y"]],
    [
      "threshold",
      "x == 0 or x != 1 or x > 0",
      ["x == 1 or x != 1 or x > 0", "x == 0 or x != 0 or x > 0", "x == 0 or x != 1 or x > 1"],
    ],
    ["comparison", "x >= bool 1", ["x <= bool 1"]],
    ["comparison", 'x{a="<"} UNLESS # >\n y', ['x{a="<"} and # >\n y']],
    [
      "window",
      "rate(x[5m]) / rate(y[300s] offset 5m)",
      ["rate(x[25m]) / rate(y[25m] offset 5m)", "rate(x[1m]) / rate(y[1m] offset 5m)"],
    ],
    [
      "window",
      "sum_over_time(rate(x[5m])[1h:1m])",
      [
        "sum_over_time(rate(x[5m])[5h:1m])",
        "sum_over_time(rate(x[5m])[12m:1m])",
        "sum_over_time(rate(x[25m])[1h:1m])",
        "sum_over_time(rate(x[1m])[1h:1m])",
      ],
    ],
    [
      "matcher",
      `x{a='1', b!~"\\\\d"}`,
      [`x{a!="1", b!~"\\\\d"}`, `x{ b!~"\\\\d"}`, `x{a='1', b=~"\\\\d"}`, "x{a='1', }"],
    ],
    ["grouping", "max(x) by (a, b)", ["min(x) by (a, b)", "max(x) by ( b)", "max(x) by (a, )"]],
    ["grouping", "x * on (a) group_left (b) y", ["x * on () group_left (b) y", "x * on (a) group_left () y"]],
  ])("has its %s changed in %s", (kind, text, expected) => {
    expect(rewritten(text, kind).sort()).toEqual(expected.sort());
    for (const mutant of expected) parse(mutant, 3);
  });
});

function mutationsIn(files) {
  const config = `rules: [rules.yml]\n${files["routes.yml"] ? "alertmanager: routes.yml" : ""}\n${files.config ?? ""}`;
  const folder = folderWith({ ...files, "firedrill.yaml": config });
  const monitoring = loadMonitoring(loadConfig({ config: join(folder, "firedrill.yaml") }), []);
  return [...ruleMutations(monitoring), ...routeMutations(monitoring)].map((mutation) => ({
    ...mutation,
    said: `${mutation.place.line}: ${mutation.change}`,
    mutant: loadMutant(mutation, monitoring),
    monitoring,
  }));
}

const RULES = `groups:
  - name: mcp
    rules:
      - alert: Down
        expr: >-
          mcp_live
            < 1
        for: 2m
        labels: { severity: critical }
      - { alert: Elsewhere, expr: node_load1 > 4, labels: { severity: warning } }
`;
const indented = (text, by) => text.replace(/^(?=.)/gm, " ".repeat(by));
const CHANGES = [
  [7, "< 1 → < 2"],
  [7, "< 1 → < 0.5"],
  [7, "< → >"],
  [8, "for: 2m → for: 10m"],
  [8, "drop for: 2m"],
  [9, "severity: critical → severity: warning"],
];

describe("rules", () => {
  test.each([
    ["a plain file", RULES, 0],
    ["one with a BOM and CRLF", `\ufeff${RULES.replaceAll("\n", "\r\n")}`, 0],
    ["a PrometheusRule", `kind: PrometheusRule\nspec:\n${indented(RULES, 2)}`, 2],
    ["a ConfigMap", `kind: ConfigMap\ndata:\n  mcp.rules: |\n${indented(RULES, 4)}`, 3],
  ])("are changed at their own line in %s, unless they are about other things", (_, text, above) => {
    const said = mutationsIn({ "rules.yml": text }).map(({ said }) => said);
    expect(said).toEqual(CHANGES.map(([line, change]) => `${line + above}: ${change}`));
  });

  test("change together where they share an anchor, and apart in base64", () => {
    const shared = RULES.replace("for: 2m", "for: &wait 2m").replace("node_load1 > 4", "mcp_ready == 0, for: *wait");
    const healthyRuns = `${RULES.replace("- alert: Down", "- &down\n        alert: Down")}      - { <<: *down, alert: Again }\n`;
    const secret = `kind: Secret\ndata: { rules.yml: ${Buffer.from(healthyRuns).toString("base64")} }`;
    const holds = (text) =>
      mutationsIn({ "rules.yml": text })
        .filter(({ change }) => change === "drop for: 2m")
        .map(({ mutant }) => mutant.changed.map(({ name }) => name).join());
    expect(holds(healthyRuns)).toEqual(["Down,Again"]);
    expect(holds(shared)).toEqual(["Down", "Elsewhere"]);
    expect(holds(secret)).toEqual(["Down", "Again"]);
  });

  test("affect what reads them, and nothing else", () => {
    const more = "      - { record: live, expr: max(mcp_live) }\n      - { alert: Dead, expr: live == 0 }\n";
    const { mutant } = mutationsIn({ "rules.yml": RULES + more }).find(({ change }) => change === "max → min");
    expect(mutant.affected.map(({ name }) => name).sort()).toEqual(["Dead", "live"]);
  });
});

describe("routes", () => {
  const config = "page: { receiver: pager }\nticket: { receiver: chat }";
  const routes = `route:
  receiver: chat
  routes:
    - match: { team: db }
      receiver: dba
      group_wait: 1m
    - match_re: { severity: page|critical }
      receiver: pager
      group_wait: 1m
      routes: [{ matchers: ['a="1", "b.c"="2"'] }]
inhibit_rules: [{ source_match: { a: x }, target_matchers: [b = y], equal: [job] }]
receivers: [{ name: chat }, { name: pager }, { name: dba }]
`;

  test("are changed in every form of matcher, and another team's only in what it takes", () => {
    const mutations = mutationsIn({ "rules.yml": RULES, "routes.yml": routes, config }).slice(CHANGES.length);
    expect(mutations.map(({ said }) => said)).toEqual([
      "2: receiver: chat → receiver: pager",
      '4: team="db" → team!="db"',
      '4: drop team="db"',
      '7: severity=~"page|critical" → severity!~"page|critical"',
      '7: drop severity=~"page|critical"',
      "7: drop this route",
      "8: receiver: pager → receiver: chat",
      "9: group_wait: 1m → group_wait: 5m",
      '10: a="1" → a!="1"',
      '10: drop a="1"',
      '10: "b.c"="2" → "b.c"!="2"',
      '10: drop "b.c"="2"',
      "10: drop this route",
      "11: drop this inhibition",
      '11: a="x" → a!="x"',
      '11: drop a="x"',
      '11: b="y" → b!="y"',
      '11: drop b="y"',
      "11: drop job from equal",
    ]);
    const routingOf = (said) => mutations.find((one) => one.said === said).mutant.monitoring.routing;
    expect(matchReceivers(routingOf('4: drop team="db"'), { severity: "page" })).toEqual(["dba"]);
    expect(matchReceivers(routingOf('7: drop severity=~"page|critical"'), {})).toEqual(["pager"]);
    expect(allRoutes(routingOf('10: drop a="1"').root).at(-1).matchers).toMatchObject([{ name: "b.c", value: "2" }]);
    // What a route inherits changes with its parent, and no mutant sees another's change.
    expect(allRoutes(routingOf("9: group_wait: 1m → group_wait: 5m").root).at(-1).groupWait).toBe(300_000);
    expect(allRoutes(routingOf("11: drop this inhibition").root)).toMatchObject(
      allRoutes(mutations[0].monitoring.routing.root).map(({ receiver, groupWait }) => ({ receiver, groupWait })),
    );
  });

  test("of an AlertmanagerConfig keep what the operator adds", () => {
    const resource = `kind: AlertmanagerConfig
metadata: { name: mcp, namespace: ai }
spec:
  route:
    receiver: pager
    matchers: [{ name: severity, value: critical }]
  receivers: [{ name: pager }]
`;
    const files = { "rules.yml": RULES, "routes.yml": resource, config: "page: { receiver: ai/mcp/pager }" };
    const mutations = mutationsIn(files).slice(CHANGES.length);
    expect(mutations.map(({ said }) => said)).toEqual([
      '6: severity="critical" → severity!="critical"',
      '6: drop severity="critical"',
      "4: drop this route",
      "5: receiver: ai/mcp/pager → receiver: null",
    ]);
    const { routing } = mutations[1].mutant.monitoring;
    expect([{}, { namespace: "ai" }].map((labels) => matchReceivers(routing, labels))).toEqual([
      ["null"],
      ["ai/mcp/pager"],
    ]);
  });
});

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { firedrill, folderWith } from "../support/cli.js";

const SCENARIO = `name: tokens
about: Tokens expire.
protocols: [2026-07-28]
faults: [{ fault: token-expired }]
expect: [{ page: service }]
`;

const RULES = `groups:
  - name: mcp
    rules:
      - alert: Refused
        expr: sum(rate(mcp_auth_failures_total[5m])) / sum(rate(mcp_http_requests_total[5m])) > 0.2
        for: 2m
        labels: { severity: page }
`;

const ROUTES = `route:
  receiver: chat
  routes:
    - { matchers: [severity="page"], receiver: service-page }
receivers:
  - { name: chat, webhook_configs: [{ url: "http://127.0.0.1:9/" }] }
  - { name: service-page, webhook_configs: [{ url: "http://127.0.0.1:9/" }] }
`;

const FILES = { "tokens.yaml": SCENARIO, "rules.yml": RULES, "routes.yml": ROUTES };
const ARGS = ["run", "tokens.yaml", "--rules", "rules.yml", "--alertmanager", "routes.yml"];

describe("one working alert", () => {
  test("passes, and gives the same bytes for the same seed", async () => {
    const cwd = folderWith(FILES);
    const [first, second] = await Promise.all([1, 2].map(() => firedrill([...ARGS, "--seed", "7", "--json"], { cwd })));
    expect(first.code).toBe(0);
    expect(first.stdout).toBe(second.stdout);
    expect(first.json).toMatchObject({
      status: "pass",
      scenarios: [
        {
          name: "tokens",
          protocol: "2026-07-28",
          status: "pass",
          statuses: { live: true, synthetic_ok: false },
          outcomes: ["ok", "auth_invalid_token"],
          alerts: [{ name: "Refused", labels: { severity: "page" }, firedAt: 837, resolvedAt: expect.any(Number) }],
          notifications: [{ receiver: "service-page", alert: "Refused", status: "firing", at: 867 }],
        },
      ],
      rules: [{ alert: "Refused", state: "exercised" }],
    });
  });

  test.each([
    ["removed", { "rules.yml": "groups: []" }, "rule", "never", undefined],
    ["with a longer `for`", { "rules.yml": RULES.replace("for: 2m", "for: 20m") }, "rule", "late", "rules.yml:6"],
    ["firing always", { "rules.yml": RULES.replace("> 0.2", ">= 0") }, "rule", "uncaused", "rules.yml:5"],
    ["drowned by a healthy past", { "rules.yml": RULES.replaceAll("5m", "6h") }, "rule", "never", "rules.yml:5"],
    ["routed elsewhere", { "routes.yml": ROUTES.replace('"page"', '"pager"') }, "route", "lost", "routes.yml:4"],
    [
      "with an empty receiver",
      { "routes.yml": ROUTES.replace(/service-page, .*/, "service-page }") },
      "receiver",
      "undelivered",
      "routes.yml:7",
    ],
  ])("fails when %s", async (_, broken, brokenLink, cause, place) => {
    const { code, json } = await firedrill([...ARGS, "--json"], { cwd: folderWith({ ...FILES, ...broken }) });
    const [{ expectations, ...result }] = json.scenarios;
    const [{ file, line }] = expectations[0].details;
    expect([code, result.brokenLink, expectations[0].cause]).toEqual([1, brokenLink, cause]);
    expect(file && `${file}:${line}`).toBe(place);
    if (cause === "uncaused") expect(json.rules).toMatchObject([{ state: "noisy" }]);
  });
});

test("a failure explains itself, writes its reports, and can be replayed from a shell", async () => {
  const cwd = folderWith({ "it's $mine.yaml": SCENARIO });
  const input = RULES.replace("for: 2m", "for: 20m");
  const args = ["run", "it's $mine.yaml", "--rules", "-"];
  const { code, stdout } = await firedrill([...args, "--junit", "out/junit.xml", "--markdown", "summary.md"], {
    cwd,
    input,
  });
  expect(code).toBe(1);
  expect(stdout).toContain("tokens: the chain broke at the rule");
  expect(stdout).toMatch(/<stdin>:6:9: .*\n +\| for: 20m\n +\| \^\^\^\n/);
  expect(stdout).toContain("fired: Refused (page) at +21m57s");
  expect(stdout).toContain("Routes and owners were not tested");
  expect(stdout).toContain("scrape 1m, evaluation 1m, probe 1m");
  const words = execFileSync("sh", ["-c", `printf '%s\\n' ${/replay: (.*)/.exec(stdout)[1]}`], { encoding: "utf8" });
  expect(words.trim().split("\n")).toEqual(["mcp-firedrill", ...args, "--seed", "1"]);
  expect(readFileSync(join(cwd, "out/junit.xml"), "utf8")).toContain('<failure type="rule"');
  expect(readFileSync(join(cwd, "summary.md"), "utf8")).toContain("| ❌ | tokens |");
});

test("a team learns which faults reach nobody, and adopts a baseline", async () => {
  const cwd = folderWith({
    "tokens.yaml": SCENARIO,
    "errors.yaml": SCENARIO.replace("tokens", "errors").replace("token-expired", "tool-error"),
    "firedrill.yaml": `rules: [rules.yml]
metrics:
  tool_errors_total: { count: handler, when: failed, is_error: failure }
  http_requests_total: { count: http, labels: { code: $http_status } }
`,
    "rules.yml": RULES.replace(/expr: .*/, "expr: rate(tool_errors_total[5m]) > 0.1"),
  });
  const run = (...args) =>
    firedrill(["run", "tokens.yaml", "errors.yaml", "--json", "--baseline", "gaps.yaml", ...args], { cwd });

  const adopted = await run("--update-baseline");
  const [tokens, errors] = adopted.json.scenarios;
  expect([adopted.code, tokens.status, tokens.baseline.state, errors.status]).toEqual([0, "fail", "known", "pass"]);
  expect(tokens.expectations[0].reason).toMatch(/a 401 is refused at the http layer.*only tool_errors_total.*handler/);
  expect(adopted.json.notes.join()).toContain("`mcp-firedrill fix` finds the edits");
  expect(adopted.json.notes.join()).toContain("The metrics are assumed");

  const input = RULES.replace(/expr: .*/, 'expr: rate(http_requests_total{code=~"5.."}[5m]) > 0');
  const weakened = await firedrill(["run", "errors.yaml", "--rules", "-", "--baseline", "gaps.yaml"], { cwd, input });
  expect(weakened.code).toBe(1);
  expect(weakened.stdout).toMatch(
    /an isError result inside an HTTP 200; your page rules read only http_requests_total/,
  );
});

test("a rule that lacks an input from elsewhere gives exit code 3", async () => {
  const cwd = folderWith({ ...FILES, "rules.yml": RULES.replace("> 0.2", "> 0.2 and on() kube_pod_info") });
  const { code, stdout } = await firedrill(ARGS, { cwd, env: { GITHUB_ACTIONS: "true", GITHUB_WORKSPACE: cwd } });
  expect(code).toBe(3);
  expect(stdout).toMatch(/^::error file=rules\.yml,line=5,.*needs kube_pod_info/m);
});

test.each([
  ["scenario", { "tokens.yaml": SCENARIO.replace("page:", "pager:") }, [], /tokens\.yaml:5:\d+: unknown key "pager"/],
  ["config", { "firedrill.yaml": "\nintervals: { scrape: soon }" }, [], /firedrill\.yaml:2:\d+: .*duration/],
  ["rule file", { "rules.yml": RULES.replace("[5m]))", "[5m])") }, [], /rules\.yml:5:\d+: /],
  [
    "Alertmanager config",
    { "routes.yml": ROUTES.replace("receiver: chat", "receiver: nobody") },
    [],
    /routes\.yml:2:\d+: /,
  ],
  [
    "pinned alert",
    { "firedrill.yaml": "alerts:\n  tokens: Refuse" },
    [],
    /firedrill\.yaml:2:3: no rule has an alert "Refuse"\n.*"Refused"/,
  ],
  [
    "pinned scenario",
    { "firedrill.yaml": "alerts:\n  tokenz: Refused" },
    [],
    /firedrill\.yaml:2:3: there is no scenario "tokenz"/,
  ],
  [
    "default receiver",
    { "routes.yml": ROUTES.replaceAll("service-page", "oncall") },
    [],
    /no receiver "service-page".*\n.*Set page\.receiver.*oncall/,
  ],
  [
    "named receiver",
    { "firedrill.yaml": "page:\n  receiver: oncall" },
    [],
    /firedrill\.yaml:2:3: .*no receiver "oncall"/,
  ],
  [
    "baseline",
    { "gaps.yaml": "gaps:\n  tokens: { expires: soon }" },
    ["--baseline", "gaps.yaml"],
    /gaps\.yaml:2:3: .*reason is missing/,
  ],
  ["baseline path", {}, ["--baseline", "gaps.yaml"], /no such baseline\n.*--update-baseline/],
  ["seed", {}, ["--seed", "x"], /--seed cannot be "x"/],
])("a bad %s exits 2 with its place and cause", async (_, files, args, message) => {
  const { code, stderr, stdout } = await firedrill([...ARGS, ...args], { cwd: folderWith({ ...FILES, ...files }) });
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

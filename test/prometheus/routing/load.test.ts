import { describe, expect, it } from "vitest";
import { formatMatcher } from "../../../src/prometheus/promql/matchers.js";
import { parseMatchers } from "../../../src/prometheus/routing/file/matcher-syntax.js";
import { matchReceivers } from "../../../src/prometheus/routing/tree.js";
import { matcherLine, sample } from "./generate.js";
import { hook, load, problemsOf } from "./support.js";

const PLAIN = `route:
  receiver: chat
  routes:
    - matchers: [severity="page"]
      receiver: pager
receivers:
  - name: chat
  - name: pager
    webhook_configs:
      - url: http://pager.example/
`;
const indented = PLAIN.replace(/^(?=.)/gm, "    ");
const OTHERS = "kind: Service\nmetadata: { name: x }\n---\nkind: ConfigMap\ndata: { app.yaml: 'route: /x' }\n---\n";
const SECRET = `kind: Secret\nmetadata: { name: alertmanager-main }\ndata:\n  alertmanager.yaml: ${btoa(PLAIN)}\n`;

const resource = (namespace, version = "v1alpha1") => `---
apiVersion: monitoring.coreos.com/${version}
kind: AlertmanagerConfig
metadata: { name: mcp, namespace: ${namespace} }
spec:
  route:
    receiver: team
    groupWait: 10s
    routes:
      - { receiver: night, activeTimeIntervals: [late], matchers: [{ name: tool, value: 'a\\d"', matchType: =~ }] }
  receivers:
    - { name: team, slackConfigs: [{ apiURL: { name: slack, key: url }, sendResolved: true }] }
    - { name: night }
  inhibitRules:
    - { sourceMatch: [{ name: severity, value: page }], targetMatch: [{ name: severity, value: t.*, regex: true }] }
  ${version === "v1alpha1" ? "muteTimeIntervals" : "timeIntervals"}:
    - name: late
      timeIntervals: [{ times: [{ startTime: "22:00", endTime: "24:00" }], daysOfMonth: [{ start: 1, end: -1 }], years: [] }]
`;
const instance = (spec) => `---\nkind: Alertmanager\nmetadata: { name: main, namespace: one }\nspec: { ${spec} }\n`;

describe("loading", () => {
  it.each([
    ["a plain file", PLAIN, 4],
    ["a file with a BOM and CRLF", `\ufeff${PLAIN.replaceAll("\n", "\r\n")}`, 4],
    ["a ConfigMap among other objects", `${OTHERS}kind: ConfigMap\ndata:\n  config.yml: |\n${indented}`, 13],
    ["a Secret's stringData", `kind: Secret\nstringData:\n  alertmanager.yaml: |-\n${indented}`, 7],
    ["a Secret's data", SECRET, 4],
  ])("reads %s, and keeps its lines", (_, text, line) => {
    const config = load(text);
    expect(matchReceivers(config, { severity: "page" })).toEqual(["pager"]);
    expect(config.root.routes[0].matchers[0].place).toMatchObject({ file: "am.yml", line });
    expect(config.raw).toEqual(load(PLAIN).raw);
  });

  it.each([
    `\${URL}`,
    "$URL",
    "$(URL)",
    "<secret>",
    "<your webhook>",
    "{{ url }}",
    "__URL__",
    "YOUR_URL",
    "changeme",
    `https://\${HOST}:\${PORT}/`,
  ])("takes the placeholder %s", (url) =>
    expect(problemsOf({ route: { receiver: "a" }, receivers: [hook("a", { url })] })).toEqual([]),
  );

  it.each([
    ["receiver: pager", "receiver: pagr", 5, /no receiver named "pagr"/, /Did you mean "pager"/],
    ["name: chat", "name: null", 7, /has no name/, /"null" in quotes/],
    [/webhook.*url/s, "email_configs:\n      - subject", 10, /unknown key "subject"/, /headers/],
    ["receiver: pager", 'continue: "true"', 5, /continue is in quotes/, /Remove the quotes/],
    ["routes:", "routes:\n    -", expect.any(Number), /this route is empty/, /Remove it/],
    ["matchers", "matcher", 4, /unknown key "matcher"/, /Did you mean "matchers"/],
    ['="page"', '=~"("', 4, /invalid matcher: .*missing closing/, /RE2/],
    ["receiver: chat", "receiver: chat\n  continue: true", 3, /root route cannot have continue/, /Move/],
    [
      "http://pager.example/",
      "pager.example/s3cret",
      10,
      /^url must be a URL that starts with http:\/\/ or https:\/\/$/,
      /placeholder/,
    ],
    ["url: http://pager.example/", "send_resolved: true", 10, /url or url_file is missing/, /Set url/],
    [/$/, `---\n${PLAIN}`, 12, /second Alertmanager config/, /Give only/],
    [/.*/s, "groups: []", 1, /holds no Alertmanager config/, /helm template/],
  ])("refuses %s changed to %j", (from, to, line, message, next) => {
    expect(problemsOf(PLAIN.replace(from, to))).toMatchObject([
      { file: "am.yml", line, message: expect.stringMatching(message), next: expect.stringMatching(next) },
    ]);
  });

  it("reports every bad key at once", () => {
    expect(problemsOf(PLAIN.replace("matchers", "machers").replace("url", "__proto__"))).toMatchObject([
      { line: 4 },
      { line: 10 },
    ]);
  });

  it("reads any line as matchers that it can spell again, or refuses it as a syntax error", () => {
    const outcomes = sample(matcherLine, 2000).map((line) => {
      try {
        return parseMatchers(line).map(formatMatcher);
      } catch (error) {
        expect(error, line).toBeInstanceOf(SyntaxError);
        return undefined;
      }
    });
    const valid = outcomes.filter(Boolean);
    for (const spelt of valid) expect(parseMatchers(spelt.join(",")).map(formatMatcher)).toEqual(spelt);
    expect(valid.length).toBeGreaterThan(200);
    expect(valid.length).toBeLessThan(1800);
  });
});

describe("an AlertmanagerConfig", () => {
  it.each(["v1alpha1", "v1beta1"])(
    "%s goes before the main routes, for its namespace only, and continues",
    (version) => {
      const config = load(SECRET + resource("two", version) + resource("one", version));
      expect(matchReceivers(config, { severity: "page" })).toEqual(["pager"]);
      expect(matchReceivers(config, { severity: "page", namespace: "two", tool: 'a1"' })).toEqual([
        "two/mcp/night",
        "pager",
      ]);
      expect(config.root.routes.map(({ receiver }) => receiver)).toEqual(["one/mcp/team", "two/mcp/team", "pager"]);
      expect(config.inhibitions[0].target.map(formatMatcher)).toEqual(['severity=~"t.*"', 'namespace="one"']);
      expect(config.receivers.get("one/mcp/team").integrations).toMatchObject([{ kind: "slack", sendResolved: true }]);
      const night = config.root.routes[1].routes[0];
      expect(night.activeIntervals[0].specs).toEqual([{ zone: "UTC", minutes: [[1320, 1439]], days: [[1, -1]] }]);
      expect([night.groupWait, night.placeOf("group_wait").line]).toEqual([10_000, 12]);
    },
  );

  it.each([
    ["", ["null"]],
    ["alertmanagerConfigSelector: {}, alertmanagerConfigMatcherStrategy: { type: None }", ["one/mcp/team"]],
    ["alertmanagerConfigSelector: {}, alertmanagerConfigNamespaceSelector: {}", ["two/mcp/team"]],
    [
      "alertmanagerConfigSelector: {}, alertmanagerConfigNamespaceSelector: {}, alertmanagerConfigMatcherStrategy: { type: OnNamespaceExceptForAlertmanagerNamespace }",
      ["one/mcp/team", "two/mcp/team"],
    ],
    [
      "alertmanagerConfigSelector: { matchExpressions: [{ key: a, operator: Exists }] }, alertmanagerConfigNamespaceSelector: {}",
      ["null"],
    ],
    ["alertmanagerConfiguration: { name: mcp }", ["one/mcp/team"]],
  ])("follows the Alertmanager resource's { %s }", (spec, receivers) => {
    expect(matchReceivers(load(resource("one") + resource("two") + instance(spec)), { namespace: "two" })).toEqual(
      receivers,
    );
  });

  it("in a namespace whose labels we can't see leaves its receivers unknown", () => {
    const selectors =
      "alertmanagerConfigSelector: {}, alertmanagerConfigNamespaceSelector: { matchLabels: { team: a } }";
    const input = resource("two") + instance(selectors);
    const namespace = (team) => `---\nkind: Namespace\nmetadata: { name: two, labels: { team: ${team} } }\n`;
    expect(load(input).problems).toMatchObject([{ isCertain: false, receivers: ["two/mcp/team", "two/mcp/night"] }]);
    expect(load(input).problems[0].problem.next).toContain("vouch: [alertmanagerConfigNamespaceSelector]");
    expect(load(input, { vouched: ["alertmanagerConfigNamespaceSelector"] }).problems).toEqual([]);
    expect(load(input + namespace("a")).problems).toEqual([]);
    expect(matchReceivers(load(input + namespace("a")), { namespace: "two" })).toEqual(["two/mcp/team"]);
    expect(matchReceivers(load(input + namespace("b")), { namespace: "two" })).toEqual(["null"]);
  });

  it("cannot use the main config's receivers, or its spelling", () => {
    expect(problemsOf(SECRET + resource("one").replace("receiver: team", "receiver: pager"))).toMatchObject([
      { line: 11 },
    ]);
    expect(problemsOf(resource("one").replace("groupWait", "group_wait"))).toMatchObject([
      { line: 8, next: 'Did you mean "groupWait"?' },
    ]);
  });
});

describe("an Alertmanager resource", () => {
  it("with no replicas breaks the route", () => {
    expect(load(SECRET + instance("replicas: 1")).problems).toEqual([]);
    expect(load(SECRET + instance("replicas: 0")).problems).toMatchObject([{ link: "route", isCertain: true }]);
  });

  it.each([
    ["Secret", SECRET + instance("configSecret: other")],
    ["key", SECRET.replace(".yaml", ".yml") + instance("")],
  ])("that reads another %s leaves the route unknown", (_, input) => {
    expect(load(input).problems).toMatchObject([{ link: "route", isCertain: false }]);
    expect(load(input, { vouched: ["configSecret"] }).problems).toEqual([]);
  });
});

import { join } from "node:path";
import { dump } from "js-yaml";
import { describe, expect, it } from "vitest";
import { HOUR, MINUTE } from "../../../src/base/duration.js";
import { route } from "../../../src/prometheus/routing/dispatch.js";
import { explainLoss } from "../../../src/prometheus/routing/explain.js";
import { loadRouting } from "../../../src/prometheus/routing/load.js";
import { rendered } from "../../../src/prometheus/routing/message/observed.js";
import { alertmanagerConfig } from "../../../src/real/stack/configs.js";
import { folderWith } from "../../support/cli.js";
import { alertInterval, hook, load, MONDAY, problemsOf } from "./support.js";

const ALERT = { ...alertInterval({ severity: "page", namespace: "n" }, MONDAY), annotations: { summary: "a <b>" } };
const DEFINES = '{{ define "text" }}{{ .CommonLabels.alertname }} is {{ .Status }}{{ end }}';
const CALLS = '{{ template "text" . }}';

const configOf = (receiver, rest = {}) => ({
  route: { receiver: "a" },
  receivers: [{ name: "a", ...receiver }],
  ...rest,
});
const pagerduty = (settings) => ({ pagerduty_configs: [{ routing_key: "k", ...settings }] });
const first = (config) => route(config, [ALERT], MONDAY + MINUTE)[0];
const sent = (receiver, rest = {}, options = {}) => first(load(configOf(receiver, rest), options));
const fate = ({ delivered, problem }) => (!delivered ? "lost" : problem ? "unknown" : "delivered");

describe("a message", () => {
  it.each([
    [CALLS, /template "text" not defined/],
    ["{{ .Labels.x }}", /at \.Labels\.x: can't evaluate field Labels/],
    ["{{ index .Alerts 1 }}", /index out of range/],
    ["{{ .Status | default 1 }}", /function "default" is not defined/],
    ["{{ .CommonAnnotations.absent }}", /description is empty/],
  ])("with the description %s is lost, and says where", (description, cause) => {
    const config = load(configOf(pagerduty({ description })));
    expect(first(config)).toMatchObject({
      delivered: false,
      problem: { isCertain: true, problem: { line: 7, message: expect.stringMatching(cause) } },
    });
    expect(explainLoss(config, [ALERT], 0, "a", MONDAY + HOUR)).toMatchObject([{ kind: "unsent", place: { line: 7 } }]);
  });

  it.each([
    [pagerduty({ severity: "{{ .CommonLabels.severity }}" }), "lost"],
    [pagerduty({ routing_key: "{{ .CommonLabels.key }}" }), "lost"],
    [{ opsgenie_configs: [{ api_key: "k", priority: "{{ .CommonLabels.severity }}" }] }, "lost"],
    [{ opsgenie_configs: [{ api_key: "k", priority: "P1" }] }, "delivered"],
    [{ opsgenie_configs: [{ api_key: "k", priority: "{{ .CommonLabels.priority }}" }] }, "delivered"],
    [{ telegram_configs: [{ bot_token: "t", chat_id: 1, message: "a<br>b" }] }, "lost"],
    [{ telegram_configs: [{ bot_token: "t", chat_id: 1, message: "<pre>a</pre>" }] }, "delivered"],
    [{ telegram_configs: [{ bot_token: "t", chat_id: 1, message: "a<br>b", parse_mode: "" }] }, "delivered"],
    [pagerduty({ routing_key: "", service_key: "k", severity: "page" }), "delivered"],
    [pagerduty({ description: '{{ template "pagerduty.default.description" . }}' }), "delivered"],
    [{ ...pagerduty({ description: CALLS }), ...hook("a") }, "delivered"],
    [hook("a", { timeout: 10 }), "lost"],
    [{ telegram_configs: [{ bot_token: "t", chat_id: 1, message: "<b {{ .Status }}" }] }, "lost"],
    [{ telegram_configs: [{ bot_token: "t", chat_id: 1, message: "<b {{ .Status }}", parse_mode: "" }] }, "delivered"],
  ])("through %j is %s", (receiver, expected) => expect(fate(sent(receiver))).toBe(expected));

  it.each([
    ['{{ (mustToDate "2006-01-02T15:04:05Z07:00" "2024-03-01T10:20:30+02:00").Unix }}', "1709281230"],
    ['{{ toDate "Jan 2, 2006 3:04 PM" "Mar 1, 2024 1:05 PM" | date "02.01.06 15:04" }}', "01.03.24 13:05"],
    ['{{ (toDate "2006" "soon").IsZero }}', "true"],
    ['{{ "a?>" | base64encode }} {{ "YT8-" | base64decode }}', "YT8- a?>"],
    ['{{ (index .Alerts 0).StartsAt | addDuration "-1h30m" }}', String(MONDAY - 90 * MINUTE)],
    ['{{ list 1 "b" | join "," }} {{ .CommonLabels.Names.Join "-" }}', "1,b alertname-namespace-severity"],
    ['{{ routeLabels "team" }} {{ .RouteLabels.team }}', "page-team page-team"],
  ])("has the newest functions: %s", (description, text) => {
    const labels = { team: "{{ .CommonLabels.severity }}-team" };
    expect(sent(pagerduty({ description }), { route: { receiver: "a", labels } }).text).toEqual({
      "pagerduty.description": text,
    });
  });

  it("shows no secret, in its text or in its failure", () => {
    const secret = "s3cret-routing-key";
    const description = `${secret} https://me:pw@x.example/?api_key=abc&q=1`;
    expect(sent(pagerduty({ routing_key: secret, description, details: { token: "other" } })).text).toEqual({
      "pagerduty.description": "<secret> https://<secret>@x.example/?api_key=<secret>&q=1",
    });
    const lost = sent(pagerduty({ routing_key: `{{ if eq .Status 1 "${secret}" }}x{{ end }}` }));
    expect([lost.delivered, JSON.stringify(lost).includes(secret)]).toEqual([false, false]);
  });

  it("that fails to resolve leaves the log as it was, so that the next firing is not sent", () => {
    const alerts = [alertInterval({}, MONDAY, MONDAY + 2 * MINUTE), alertInterval({}, MONDAY + HOUR)];
    const paged = (description) =>
      route(load(configOf(pagerduty({ description }))), alerts, MONDAY + 2 * HOUR).filter(
        ({ status, delivered }) => status === "firing" && delivered,
      );
    expect(paged("{{ (index .Alerts 0).Status }}")).toHaveLength(2);
    expect(paged("{{ (index .Alerts.Firing 0).Status }}")).toHaveLength(1);
  });

  it("that a stand-in webhook heard gets the fate of the receiver's own integration", () => {
    const heard = [{ at: MONDAY, receiver: "a", status: "firing", alertIndex: 0, delivered: true }];
    const seen = (description) => rendered(load(configOf(pagerduty({ description }))), [ALERT], heard);
    expect(seen(CALLS)).toMatchObject([{ delivered: false }]);
    expect(seen("{{ .CommonAnnotations.summary }}")).toMatchObject([
      { delivered: true, text: { "pagerduty.description": "a <b>" } },
    ]);
  });
});

describe("template files", () => {
  const TEXT = { "pagerduty.description": "Down is firing" };
  const main = (templates) => dump(configOf(pagerduty({ description: CALLS }), { templates }));
  const inFolder = (templates, files, options = () => ({})) => {
    const folder = folderWith({ "am.yml": main(templates), ...files });
    return first(loadRouting(join(folder, "am.yml"), options(folder)));
  };

  it.each(["t/a.tmpl", "t/*.tmpl", "/etc/no-such-alertmanager/t/*.tmpl"])("are found at %s", (pattern) =>
    expect(inFolder([pattern], { "t/a.tmpl": DEFINES })).toMatchObject({ delivered: true, text: TEXT }),
  );

  it.each([
    [
      "a Secret",
      { kind: "Secret", data: { "alertmanager.yaml": btoa(main(["/etc/am/*.tmpl"])), "a.tmpl": btoa(DEFINES) } },
    ],
    ["Mimir's wrapper", { template_files: { a: `${DEFINES}{{ tenantID }}` }, alertmanager_config: main(["a"]) }],
  ])("are found in %s", (_, object) => expect(first(load(object)).text).toEqual(TEXT));

  it("that aren't here leave it unknown, until the user says where they are or vouches for them", () => {
    const files = { "chart/a.tmpl": DEFINES };
    const { problem } = inFolder(["t/*.tmpl"], files);
    expect(problem).toMatchObject({
      isCertain: false,
      problem: { next: expect.stringContaining("vouch: [templates]") },
    });
    expect(inFolder(["t/*.tmpl"], files, (folder) => ({ templates: [join(folder, "chart/*")] })).text).toEqual(TEXT);
    expect(fate(inFolder(["t/*.tmpl"], files, () => ({ vouched: ["templates"] })))).toBe("delivered");
    expect(fate(inFolder(["a.tmpl"], { "a.tmpl": "" }, () => ({ vouched: ["templates"] })))).toBe("lost");
  });

  it("of a running Alertmanager can't be seen", () => {
    expect(fate(first(load(main(["/etc/no-such-alertmanager/t/*.tmpl"]), { isRunning: true })))).toBe("unknown");
  });

  it("are pointed at when they stop the start or a send", () => {
    expect(() => inFolder(["*.tmpl"], { "a.tmpl": "\n{{ .Foo }" })).toThrow(/a\.tmpl:2:9: Alertmanager doesn't start/);
    expect(
      inFolder(["*.tmpl"], { "a.tmpl": '{{ define "text" }}\n{{ .Foo }}{{ end }}' }).problem.problem,
    ).toMatchObject({ file: expect.stringMatching(/a\.tmpl$/), line: 2, column: 4 });
  });
});

describe("a placeholder", () => {
  const other = (url) => ({ receivers: [hook("a"), hook("b", { url })] });

  it("that stops the start leaves every receiver unknown, and one in a path only its own", () => {
    expect(load(configOf({}, other("$URL"))).problems).toMatchObject([
      { isCertain: false, problem: { next: expect.stringContaining("placeholders: filled") } },
    ]);
    expect(load(configOf({}, other("$URL")), { arePlaceholdersFilled: true }).problems).toEqual([]);
    expect(load(configOf({}, other("https://x.example/$TOKEN"))).problems).toEqual([]);
    expect(fate(sent({}, other("https://x.example/$TOKEN")))).toBe("delivered");
  });

  it.each([
    [hook("a", { url: "https://x.example/$TOKEN" }), {}],
    [hook("a", { url: "https://x.example/services/T000/B000/XXXXXXXX" }), {}],
    [hook("a", { url: "https://x.example/services/..." }), {}],
    [hook("a", { url: "https://x.example/services/your/webhook/url" }), {}],
    [pagerduty({ routing_key: "pagerduty-key-here" }), {}],
    [pagerduty({ routing_key: "<key>" }), {}],
    [pagerduty({ routing_key: "{{ pager_key }}" }), {}],
    [pagerduty({ routing_key: "PAGER_KEY" }), {}],
    [hook("a", { http_config: { authorization: { credentials: "$(TOKEN)" } } }), {}],
    [{ opsgenie_configs: [{}] }, { global: { opsgenie_api_key: "$KEY" } }],
  ])("in %j %j is unknown until it is filled", (receiver, rest) => {
    expect(fate(sent(receiver, rest))).toBe("unknown");
    expect(fate(sent(receiver, rest, { arePlaceholdersFilled: true }))).toBe("delivered");
  });

  it.each([
    pagerduty({ routing_key: "R0123456789ABCDEF0123456789ABCDE" }),
    pagerduty({ routing_key: "", routing_key_file: "/run/secrets/PAGER_KEY" }),
    hook("a", { url: "https://x.example/run?sp=%2Ftriggers%2Fmanual%2Frun&$top=1" }),
    hook("a", { url: "https://x.example/{{ .GroupLabels.team }}" }),
    hook("a", { http_config: { basic_auth: { username: "u", password: "pa$sw0rd" } } }),
  ])("is not seen in %j", (receiver) => expect(fate(sent(receiver))).toBe("delivered"));
});

describe("a newer config", () => {
  it("has keys that leave it unknown until they are vouched for, but no near miss", () => {
    const config = configOf({ signal_configs: [{ to: "x" }] });
    expect(load(config).problems).toMatchObject([
      { isCertain: false, problem: { line: 5, next: expect.stringContaining("vouch: [signal_configs]") } },
    ]);
    expect(load(config, { vouched: ["signal_configs"] }).problems).toEqual([]);
    expect(fate(first(load(config)))).toBe("delivered");
    for (const key of ["webhook_config", "webhookConfigs"])
      expect(problemsOf(configOf({ [key]: [] }))).toMatchObject([{ next: 'Did you mean "webhook_configs"?' }]);
  });

  it("has weekdays that wrap, which an older Alertmanager is given in two parts", () => {
    const config = load(
      configOf({}, { time_intervals: [{ name: "t", time_intervals: [{ weekdays: ["friday:monday"] }] }] }),
    );
    expect(alertmanagerConfig(config, "").time_intervals[0].time_intervals).toEqual([
      { weekdays: ["friday:saturday", "sunday:monday"] },
    ]);
  });

  it("that is running has its defaults merged in", () => {
    const config = configOf({ slack_configs: [{ app_token: "<secret>", api_url: "<secret>" }] });
    expect(problemsOf(config)).toHaveLength(1);
    expect(fate(first(load(config, { isRunning: true, arePlaceholdersFilled: true })))).toBe("delivered");
  });
});

describe("an AlertmanagerConfig's message", () => {
  const routingKey = { name: "pager", key: "PAGER_KEY" };
  const resource = (settings) =>
    dump({
      apiVersion: "monitoring.coreos.com/v1alpha1",
      kind: "AlertmanagerConfig",
      metadata: { name: "c", namespace: "n" },
      spec: { route: { receiver: "a" }, receivers: [{ name: "a", pagerdutyConfigs: [{ routingKey, ...settings }] }] },
    });
  const MAIN = `${dump(configOf({}))}---\n`;

  it.each([
    [{ description: "{{ .Status }}" }, "delivered", "delivered"],
    [{ severity: "page" }, "lost", "lost"],
    [{ details: [{ key: "a", value: "{{ .No }}" }] }, "lost", "lost"],
    [{ clientURL: "{{ .No }}" }, "lost", "lost"],
    [{ description: CALLS }, "unknown", "lost"],
  ])("with %j is %s alone, and %s beside a main config", (settings, alone, beside) => {
    expect([resource(settings), MAIN + resource(settings)].map((text) => fate(first(load(text))))).toEqual([
      alone,
      beside,
    ]);
  });

  it("has no misspelt key", () =>
    expect(problemsOf(resource({ descripton: "x" }))).toMatchObject([{ next: 'Did you mean "description"?' }]));
});

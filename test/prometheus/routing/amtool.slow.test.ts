import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { dump } from "js-yaml";
import { describe, expect, it } from "vitest";
import { formatMatcher } from "../../../src/prometheus/promql/matchers.js";
import { INTEGRATIONS } from "../../../src/prometheus/routing/file/integrations.js";
import { parseMatchers } from "../../../src/prometheus/routing/file/matcher-syntax.js";
import { matchReceivers } from "../../../src/prometheus/routing/tree.js";
import { folderWith } from "../../support/cli.js";
import { corpus, has, tool } from "../../support/needs.js";
import { matcherLine, sample, some } from "./generate.js";
import { least, load, problemsOf } from "./support.js";

const SINCE_0_35 = [
  "incidentio.metadata",
  "rocketchat.message_text",
  "slack.post_updates_to_thread",
  "telegram.timeout",
];

const amtool = (args, cwd, major = 3) => spawnSync(tool("amtool", major), args, { cwd, encoding: "utf8" });

/** Its mistakes, or else the keys that leave it unknown. */
function objections(text) {
  const mistakes = problemsOf(text);
  return mistakes.length > 0 ? mistakes : load(text).problems.map(({ problem }) => problem);
}

/** The configs on whose validity we and amtool differ. */
function disagreements(texts) {
  const folder = folderWith(Object.fromEntries(texts.map((text, i) => [`${i}.yml`, text])));
  const { stdout, stderr } = amtool(["check-config", ...texts.map((_, i) => `${i}.yml`)], folder);
  const verdicts = stdout
    .split(/^Checking '/m)
    .slice(1)
    .map((part) => / {2}(SUCCESS|FAILED.*)/.exec(part)?.[1]);
  expect(verdicts, stderr.slice(-1500)).toHaveLength(texts.length);
  expect(new Set(verdicts.map((verdict) => verdict === "SUCCESS")).size).toBe(2);
  return texts
    .map((text, i) => ({ text, theirs: verdicts[i], ours: objections(text) }))
    .filter(({ theirs, ours }) => (theirs === "SUCCESS") !== (ours.length === 0) || ours.some((p) => !p.line));
}

const withRoutes = (routes, rest = {}) =>
  dump({ route: { receiver: "a", routes }, receivers: [{ name: "a" }], ...rest });

describe.skipIf(!has.tools)("beside amtool", () => {
  const name = fc.constantFrom("team", "severity", "env");
  const value = fc.constantFrom("a", "ab", "b", "");
  const pattern = fc.constantFrom("a", "a.*", "a|b", ".+", ".*", "(?i)A", "^a$|b", "[^a]?");
  const line = fc.oneof(
    fc.tuple(name, fc.constantFrom("=", "!=", " = "), value).map(([n, op, v]) => `${n}${op}"${v}"`),
    fc.tuple(name, fc.constantFrom("=~", "!~"), pattern).map(([n, op, v]) => `{"${n}"${op}"${v}"}`),
  );
  const condition = fc.oneof(
    fc.record({ matchers: fc.array(line, { maxLength: 2 }) }),
    fc.record({ match: fc.dictionary(name, value, { minKeys: 1, maxKeys: 1 }) }),
    fc.record({
      match_re: fc.dictionary(name, pattern, { minKeys: 1, maxKeys: 1 }),
      matchers: fc.array(line, { maxLength: 1 }),
    }),
  );
  const names = [..."abcdefgh"];
  const routes = (depth) =>
    fc.array(
      fc
        .tuple(
          condition,
          some({
            receiver: fc.constantFrom(...names),
            continue: fc.constant(true),
            ...(depth && { routes: routes(depth - 1) }),
          }),
        )
        .map(([a, b]) => ({ ...a, ...b })),
      { minLength: 1, maxLength: 4 },
    );

  it.each([2, 3])("generated route trees choose the same receivers (set %i)", (major) => {
    const cases = sample(fc.tuple(routes(2), fc.dictionary(name, value)), 60 * major).slice(-60);
    const folder = folderWith(
      Object.fromEntries(
        cases.map(([tree], i) => [`${i}.yml`, withRoutes(tree, { receivers: names.map((name) => ({ name })) })]),
      ),
    );
    cases.forEach(([, labels], i) => {
      const pairs = Object.entries({ alertname: "x", ...labels }).map(([k, v]) => `${k}="${v}"`);
      const { stdout } = amtool(["config", "routes", "test", `--config.file=${i}.yml`, ...pairs], folder, major);
      const text = readFileSync(join(folder, `${i}.yml`), "utf8");
      expect(matchReceivers(load(text), labels).join(","), `${text}${pairs}`).toBe(stdout.trim());
    });
  });

  it("takes the same matchers, and reads them alike", () => {
    const lines = sample(matcherLine, 1500);
    expect(disagreements(lines.map((line) => withRoutes([{ matchers: [line] }])))).toEqual([]);

    const valid = lines.filter((line) => problemsOf(withRoutes([{ matchers: [line] }])).length === 0);
    const shown = (lists) => {
      const folder = folderWith({ "am.yml": withRoutes(lists.map((matchers) => ({ matchers }))) });
      return amtool(["config", "routes", "show", "--config.file=am.yml"], folder)
        .stdout.split("\n")
        .filter((line) => !line.includes("level=WARN"));
    };
    const theirs = shown(valid.map((line) => [line]));
    expect(theirs.length).toBeGreaterThan(valid.length);
    // Quoted in full, a matcher has one reading.
    const spelt = (matcher) => formatMatcher(matcher).replace(/^\w+/, '"$&"');
    expect(shown(valid.map((line) => parseMatchers(line).map(spelt)))).toEqual(theirs);
  });

  it("takes the same routes, inhibitions and time intervals", () => {
    const spec = (fields) => withRoutes([], { time_intervals: [{ name: "t", time_intervals: [fields] }] });
    const ranges = (key, list) => list.split(" ").map((range) => spec({ [key]: [range] }));
    const root = (fields) => dump({ route: { receiver: "a", ...fields }, receivers: [{ name: "a" }] });
    const settings = [
      ...[["..."], ["...", "..."], ["...", "a"], ["a", "a"], [], [""], ["é.x"], "a"].map((group_by) => ({ group_by })),
      ...["group_wait", "group_interval", "repeat_interval"].flatMap((key) =>
        [0, "0s", 30, "1.5m", "1d2h", "30s1m", "", null, "1 m"].map((value) => ({ [key]: value })),
      ),
      ...[true, false, "maybe", 1, null].map((value) => ({ continue: value })),
      ...["match", "match_re"].flatMap((key) =>
        [{ a: 1 }, { "a.b": "c" }, { a: null }, { a: "(" }, { a: "(?=b)" }, {}, ["a"]].map((value) => ({
          [key]: value,
        })),
      ),
      ...[[], "a=b", [{ a: "b" }], [""], ["a=b"], [null]].map((matchers) => ({ matchers })),
      ...[
        { receiver: "b" },
        { receiver: "" },
        { reciever: "a" },
        { mute_time_intervals: ["t"] },
        { active_time_intervals: [] },
      ],
    ];
    const texts = [
      ...settings.flatMap((fields) => [root(fields), withRoutes([fields])]),
      ...ranges("weekdays", "Monday sunday:saturday mon 1 monday:tuesday:friday"),
      ...ranges("days_of_month", "0 31 32 -31 -1:1 1:-1 27:-1 28:-1 5:1 -1:-3 -3:-1 +1 x"),
      ...ranges("months", "May 13 0 may:2 2:may sept"),
      ...ranges("years", "2030 2031:2030 next"),
      ...[
        "UTC",
        "Local",
        "",
        "utc",
        "europe/berlin",
        "Europe/Berln",
        "PST",
        "GMT",
        "Etc/GMT+5",
        "+01:00",
        "Asia/Kolkata",
      ].map((location) => spec({ location })),
      ...["09:00-17:00", "9:00-17:00", "22:00-06:00", "00:00-24:00", "00:00-24:01", "10:00-10:00", "10:00"].map(
        (range) => {
          const [start_time, end_time = null] = range.split("-");
          return spec({ times: [{ start_time, end_time }] });
        },
      ),
      ...[
        { receivers: [{ name: "a" }, { name: "a" }] },
        { receivers: [{ name: "a" }, {}] },
        { receivers: null },
        { route: null },
        { global: null, templates: ["none/*.tmpl"] },
        { global: { resolve_timeout: "5" } },
        { global: { smtp_smarthost: "mail.example.org" } },
        { global: { slack_api_url: "http://a", slack_api_url_file: "b" } },
        { global: { slack_api_url: "http://a", slack_app_token: "b" } },
        { time_intervals: [{ name: "t" }], mute_time_intervals: [{ name: "t" }] },
        { time_intervals: [{ time_intervals: [] }] },
        { inhibit_rules: [{}] },
        { inhibit_rules: [{ equal: [""] }] },
        { inhibit_rules: [{ source_match_re: { a: "[" } }] },
        { inhibit_rule: [] },
      ].map((rest) => withRoutes([], rest)),
      "",
      `${withRoutes([])}receivers: []\n`,
    ];
    expect(disagreements(texts)).toEqual([]);
  });

  it("takes the same integrations, with each setting changed or left out in turn", () => {
    const { url } = least.webhook;
    const config = (kind, settings, global = {}) =>
      withRoutes([], { global, receivers: [{ name: "a", [`${kind}_configs`]: [settings] }] });
    const texts = Object.entries(INTEGRATIONS).flatMap(([kind, { fields }]) => [
      config(kind, least[kind]),
      ...Object.keys(least[kind]).map((key) => config(kind, { ...least[kind], [key]: undefined })),
      ...[...Object.keys(fields), "send_resolved", "subject"]
        .filter((key) => !SINCE_0_35.includes(`${kind}.${key}`))
        .flatMap((key) =>
          ["word", 7, true, url, ["word"], { a: "b" }].map((value) => config(kind, { ...least[kind], [key]: value })),
        ),
    ]);
    texts.push(
      config("slack", { channel: "c" }, { slack_api_url_file: "f" }),
      config("email", { to: "a" }, { smtp_from: "b", smtp_smarthost: "c:25" }),
      config("wechat", { to_user: "a" }, { wechat_api_secret: "s", wechat_api_corp_id: "c" }),
      config("opsgenie", { responders: [{ name: "n", type: "Team" }] }, { opsgenie_api_key: "k" }),
      config("opsgenie", { api_key: "k", responders: [{ name: "n", type: "group" }] }),
      config("email", { ...least.email, headers: { subject: "a", Subject: "b" } }),
      config("email", { ...least.email, threading: { enabled: true } }),
      config("victorops", { ...least.victorops, custom_fields: { entity_id: "x" } }),
      config("incidentio", { url, http_config: { follow_redirects: true } }),
      config("incidentio", { ...least.incidentio, http_config: { authorization: { credentials: "c" } } }),
      ...[
        { bearer_token: "t", basic_auth: { username: "u" } },
        { tls_config: { insecure: true } },
        { oauth2: { client_id: "c" } },
        { tls_config: { cert_file: "c" } },
        { authorization: { type: "Basic" } },
        { no_proxy: "a" },
        { proxy_url: url, proxy_from_environment: true },
      ].map((http_config) => config("webhook", { url, http_config })),
      ...[
        "",
        "example.org/x",
        "ftp://a",
        "http://",
        "http://a b",
        "http://a:port",
        "http://[::1]:80/a b",
        "HTTP://a",
        "http://a/%zz",
      ].map((url) => config("webhook", { url })),
    );
    expect(
      disagreements(texts).map(
        ({ text, theirs, ours }) => `${text.replace(/\s+/g, " ")} ${theirs} ${ours[0]?.message}`,
      ),
    ).toEqual([]);
  });

  it.skipIf(!has.corpus)("takes the same public configs", () => {
    const files = [
      "alertmanager/simple.yml",
      "alertmanager/conf.good.yml",
      "alertmanager/conf.routing.yml",
      "teams/openspec/alertmanager.yml",
    ];
    expect(disagreements(files.map((file) => readFileSync(corpus(file), "utf8")))).toEqual([]);
  });
});

// Breaks a working alertmanager.yml and its templates, and asks both real Alertmanagers who is told.
import { join } from "node:path";
import fc from "fast-check";
import { dump } from "js-yaml";
import pLimit from "p-limit";
import { describe, expect, it } from "vitest";
import { route } from "../../../src/prometheus/routing/dispatch.js";
import { loadRouting } from "../../../src/prometheus/routing/load.js";
import { builtInTemplates } from "../../../src/prometheus/routing/message/built-in.js";
import { isNotificationTemplate } from "../../../src/prometheus/routing/message/templates.js";
import { folderWith } from "../../support/cli.js";
import { has } from "../../support/needs.js";
import { sample } from "./generate.js";
import { receiversTold, startServices } from "./real-alertmanager.js";
import { alertInterval } from "./support.js";

const FIRED = Date.UTC(2024, 6, 5, 13, 4, 9);
const labels = { alertname: "Down", severity: "page", team: "the ORDERS team", mail: "a@example.org" };
const annotations = { summary: "It's <down> & out", since: "2024-03-01T10:20:30+02:00" };
const ALERT = { labels, annotations, startsAt: new Date(FIRED).toISOString() };

const TEMPLATES = `{{ define "title" }}{{ .CommonLabels.alertname }}{{ end }}
{{ define "each" }}{{ range .Alerts }}{{ template "one" . }}{{ end }}{{ end }}
{{ define "one" }}{{ .Annotations.summary }}{{ end }}
{{ define "bad" }}{{ .Alerts.Labels }}{{ end }}
{{ define "open" }}<a href="{{ end }}
{{ block "blocked" . }}b{{ end }}`;

const lines = (text) => text.trim().split(/\n\s*/);

/** Sound and broken ones alike: the real programs say which. */
const TEXTS = lines(String.raw`
  plain
  {{ template "title" . }}
  {{ template "each" . }} {{ template "blocked" }}
  {{ template "t.tmpl" . }}.
  {{ template "titel" . }}
  {{ template "bad" . }}
  {{ template "one" . }}
  {{ template "title" }}.
  {{ if false }}{{ template "nowhere" . }}{{ end }}.
  {{ define "own" }}x{{ end }}{{ template "own" }}
  {{ .Labels.alertname }}
  {{ .CommonLabels.absent }}.
  {{ .CommonLabels.team.name }}
  {{ .commonLabels }}
  {{ $labels.team }}
  {{ .Status
  {{ if .Status }}x
  {{ .Status | default "x" }}
  {{ humanize 1 }}
  {{ (index .Alerts 0).Labels.team | title }}
  {{ (index .Alerts 1).Status }}
  {{ (index .Alerts.Resolved 0).Status }}
  {{ len .Alerts.Firing }} {{ .Alerts.Resolved | len }} {{ .Receiver | len | lt 0 }}
  {{ .Alerts.Firing.Firing }}
  {{ (slice .Alerts 0 1).Firing | len }}
  {{ slice .CommonLabels.team 0 50 }}
  {{ .CommonLabels }} {{ .GroupLabels.SortedPairs }} {{ .CommonLabels.Names }}
  {{ .CommonLabels.SortedPairs.Values | join "," }}
  {{ (.CommonLabels.Remove .GroupLabels.Names).Values | join "," }}
  {{ .CommonLabels.Remove (stringSlice "team" "mail") }}
  {{ .CommonLabels.Remove "team" }}
  {{ join "," .Status }}
  {{ range .CommonLabels.SortedPairs }}{{ .Name }}={{ .Value }};{{ end }}
  {{ range $k, $v := .CommonLabels }}{{ $k }}={{ $v | toUpper }};{{ end }}
  {{ range .Status }}x{{ end }}
  {{ range .Alerts }}{{ .Fingerprint }} {{ .StartsAt.Unix }} {{ .EndsAt.IsZero }} {{ .EndsAt }}{{ end }}
  {{ range .Alerts }}{{ (.StartsAt.Add 28800e9).Format "2006-01-02 15:04:05" }}{{ end }}
  {{ range .Alerts }}{{ .StartsAt | tz "Asia/Kolkata" | date "Jan 2 15:04 -07:00" }}{{ end }}
  {{ range .Alerts }}{{ .StartsAt | tz "Mars/Base" }}{{ end }}
  {{ range .Alerts }}{{ (.StartsAt.AddDate 0 1 1).Day }} {{ eq .StartsAt.Weekday 5 }} {{ (.StartsAt.Round 60e9).UTC }}{{ end }}
  {{ range .Alerts }}{{ if since .StartsAt | humanizeDuration }}x{{ end }}{{ ge (since .StartsAt) 0 }}{{ end }}
  {{ range .Alerts }}{{ .CommonLabels.team }}{{ end }}
  {{ range .Alerts }}{{ $.Status }} {{ .Value }}{{ end }}
  {{ date "15:04" .Status }}
  {{ .CommonLabels.team | humanizeDuration }}
  {{ eq .CommonLabels.severity 1 }}
  {{ gt (len .Alerts) 0.5 }}
  {{ reReplaceAll "(\\w+) " "$1-" .CommonLabels.team }} {{ match "^p" .CommonLabels.severity }} {{ trimSpace " a " }}
  {{ reReplaceAll "(" "" .Status }}
  {{ .CommonAnnotations.summary | safeHtml }} {{ .CommonAnnotations.summary | urlquery }}
  {{ .Status | safeHtml | toUpper }}
  {{ .CommonAnnotations | toJson }} {{ toJson (dict "a" (append (list 1) "b")) }}
  {{ dict "a" }}
  {{ urlUnescape "a%20b+c" }} {{ safeUrl "a" }}
  {{ urlUnescape "%zz" }}
  {{ template "__subject" . }}
  {{ template "__subject" .CommonLabels }}
  {{ range .Alerts }}{{ template "__subject" . }}{{ end }}
  {{ template "__text_alert_list" .Alerts.Firing }}
  {{ template "__text_alert_list" . }}
  {{ template "slack.default.titel" . }}`);

const MARKUP = lines(`
  <b>{{ .Status }}</b> 1 < 2
  <b {{ .Status }}
  <a href="{{ .ExternalURL }}">x</a> <a href='x' title={{ .Status }}>y</a>
  <a href="{{ .ExternalURL }}>x</a>
  {{ template "open" }}x">y</a>
  {{ template "open" }}
  {{ if .Status }}<a href="x{{ end }}">
  <td {{ if .Status }}class="a"{{ else }}class="b"{{ end }}>x</td>
  <td class="a"">x</td>
  <style>a > b { color: red }</style>x
  <style>a { color: red }
  <!-- <a href=" --> x
  x <!-- never closed`);

/** For each kind: what it needs, and settings that are templates, or look as if they were. */
function kinds({ url, smarthost }, id) {
  const at = `${url}/${id}`;
  return {
    discord: [{ webhook_url: at }, "title message content username"],
    email: [{ to: "a@example.org", from: "b@example.org", smarthost, require_tls: false }, "html text headers.Subject"],
    jira: [
      { api_url: at, project: "p", issue_type: "Bug", summary: "s", description: "d", priority: "Low" },
      "summary description priority",
    ],
    msteams: [{ webhook_url: at }, "title summary text"],
    msteamsv2: [{ webhook_url: at }, "title text"],
    opsgenie: [{ api_url: `${at}/`, api_key: "k" }, "message description note tags details.a"],
    pagerduty: [{ url: at, routing_key: "k" }, "description client class details.a routing_key"],
    rocketchat: [{ api_url: at, token: "t", token_id: "i" }, "title text channel"],
    slack: [{ api_url: at }, "title text channel footer"],
    telegram: [{ api_url: at, bot_token: "t", chat_id: 5 }, "message"],
    victorops: [
      { api_url: `${at}/`, api_key: "k", routing_key: "r" },
      "state_message entity_display_name custom_fields.a",
    ],
    webex: [{ api_url: at, room_id: "r", http_config: { authorization: { credentials: "c" } } }, "message"],
    wechat: [{ api_url: `${at}/`, api_secret: "s", corp_id: "c" }, "message to_user"],
  };
}

/** So that no setting, once it is lost, falls back on a real service. */
const globalOf = ({ url }) =>
  Object.fromEntries(
    ["pagerduty", "opsgenie_api", "wechat_api", "victorops_api", "telegram_api", "webex_api", "rocketchat_api"].map(
      (name) => [`${name}_url`, `${url}/`],
    ),
  );

/** What we say of each receiver: whether it is told, and with what text. */
function ours(folder) {
  try {
    const config = loadRouting(join(folder, "am.yml"));
    const sent = route(config, [{ ...alertInterval(labels, FIRED), annotations }], FIRED + 1000);
    return (name) => {
      const { delivered, problem, text } = sent.find(({ receiver }) => receiver === name) ?? {};
      return { text, status: !delivered ? "fail" : problem || config.problems.length > 0 ? "unknown" : "pass" };
    };
  } catch (error) {
    if (error.name !== "InputError") throw error;
    return () => ({ status: "fail" });
  }
}

/** The newer program decides. Where the two differ we side with it, except over a message that it posts blank. */
function isRight(status, [older, newer], { isDoubtful = false, isPostedBlank = false }) {
  if (status === "unknown") return isDoubtful;
  return status === "pass" ? newer : !newer || (isPostedBlank && !older);
}

describe.skipIf(!has.tools)("a broken alertmanager.yml", () => {
  it("loses the messages that the real programs lose, and words the others alike", async () => {
    const services = await startServices();
    const pairs = Object.entries(kinds(services)).flatMap(([kind, [, fields]]) =>
      fields.split(" ").map((field) => [kind, field]),
    );
    const cases = [
      ...TEXTS.map((text) => ["pagerduty", "description", text]),
      ...[...TEXTS, ...MARKUP].map((text) => ["email", "html", text]),
      ...MARKUP.map((text) => ["telegram", "message", text]),
      ...pairs.flatMap((pair) => ['{{ template "title" . }}', "{{ .Nothing }}"].map((text) => [...pair, text])),
      ...sample(fc.tuple(fc.constantFrom(...pairs), fc.constantFrom(...TEXTS.slice(0, 50))), 120).map((one) =>
        one.flat(),
      ),
      // Debian's builds share one default.tmpl, the older, which lacks these.
      ...[...builtInTemplates.keys()]
        .filter((name) => !/^(jira|mattermost|slack.default.color)/.test(name))
        .flatMap((name) =>
          [".", ".Alerts", ".Status"].map((dot) => ["pagerduty", "class", `{{ template "${name}" ${dot} }}`]),
        ),
      ...["critical", "page", "Critical", "", "{{ .CommonLabels.severity }}", "{{ .CommonLabels.absent }}"].map(
        (text) => ["pagerduty", "severity", text],
      ),
      ...["{{ .CommonLabels.absent }}", "{{ .CommonLabels.severity }}"].map((text) => [
        "pagerduty",
        "routing_key",
        text,
      ]),
      ...["to", "from"].flatMap((field) =>
        [
          "{{ .CommonLabels.mail }}",
          "{{ .CommonLabels.absent }}",
          "oncall",
          "On Call <a@b.org>",
          '"A, B" <a@b.org>',
          "a@b.org, c@d.org",
          "a@b.org; c@d.org",
          "a@b.org c@d.org",
          "a@b.org,",
          "a@b.org (me)",
        ].map((text) => ["email", field, text]),
      ),
    ];
    const receivers = cases.map(([kind, field, text], id) => {
      const [key, inner] = field.split(".");
      return {
        name: `r${id}`,
        [`${kind}_configs`]: [{ ...kinds(services, id)[kind][0], [key]: inner ? { [inner]: text } : text }],
      };
    });
    const routes = receivers.map(({ name }) => ({ receiver: name, continue: true }));
    const config = {
      global: globalOf(services),
      templates: ["*.tmpl"],
      route: { receiver: "r0", group_by: ["alertname"], group_wait: "0s", routes },
      receivers,
    };
    const folder = folderWith({ "am.yml": dump(config), "t.tmpl": TEMPLATES });
    const told = [await receiversTold(2, folder, ALERT), await receiversTold(3, folder, ALERT)];
    const our = ours(folder);

    const results = cases.map(([kind, field, text], id) => ({
      id,
      kind,
      field,
      text,
      our: our(`r${id}`),
      theirs: told.map((names) => names.has(`r${id}`)),
    }));
    const wrong = results.filter(
      ({ kind, field, text, our, theirs }) =>
        !isRight(our.status, theirs, {
          isPostedBlank: kind === "slack",
          isDoubtful: field === "routing_key" && !isNotificationTemplate(text),
        }),
    );
    expect
      .soft(wrong.map(({ kind, field, text, our, theirs }) => `${kind}.${field} ${text}: ${our.status}, ${theirs}`))
      .toEqual([]);
    for (const status of ["pass", "fail"])
      expect(results.filter(({ our }) => our.status === status).length).toBeGreaterThan(150);

    const worded = results
      .slice(0, TEXTS.length)
      .filter(({ our, theirs, text }) => theirs[1] && our.text && !text.includes('"__'));
    expect(worded.length).toBeGreaterThan(20);
    expect(worded.map(({ our }) => our.text["pagerduty.description"])).toEqual(
      worded.map(({ id }) => JSON.parse(services.bodies.get(`/${id}`)).payload.summary.trim()),
    );
  });

  it("starts and tells on-call only where the real programs do", async () => {
    const services = await startServices();
    const working = () => ({
      "t.tmpl": TEMPLATES,
      config: {
        global: globalOf(services),
        templates: ["*.tmpl"],
        route: { receiver: "chat", group_wait: "0s", routes: [{ matchers: ['severity="page"'], receiver: "oncall" }] },
        receivers: [
          { name: "oncall", pagerduty_configs: [{ routing_key: "k", description: '{{ template "title" . }}' }] },
          { name: "chat", webhook_configs: [{ url: `${services.url}/chat` }] },
        ],
      },
    });
    const file = (name, text) => (set) => void Object.assign(set, { [name]: text });
    const top = (change) => (set) => void Object.assign(set.config, change);
    const pager = (change) => (set) => void Object.assign(set.config.receivers[0].pagerduty_configs?.[0] ?? {}, change);
    const oncall = (change) => (set) => void Object.assign(set.config.receivers[0], change);
    const chat = (change) => (set) => void Object.assign(set.config.receivers[1].webhook_configs[0], change);
    const branch = (change) => (set) => void Object.assign(set.config.route.routes[0], change);
    const doubtful = (edit) => Object.assign(edit, { isDoubtful: true });
    const edits = {
      nothing: () => {},
      "an unclosed action": file("u.tmpl", '{{ define "x" }}{{ .Foo }'),
      "no end": file("u.tmpl", '{{ define "x" }}'),
      "an unknown function": file("u.tmpl", '{{ define "x" }}{{ upper .Status }}{{ end }}'),
      "an unknown variable": file("u.tmpl", '{{ define "x" }}{{ $labels }}{{ end }}'),
      "defined twice in a file": file("u.tmpl", '{{ define "x" }}a{{ end }}{{ define "x" }}b{{ end }}'),
      "replaced by a broken one": file("u.tmpl", '{{ define "title" }}{{ .No }}{{ end }}'),
      "a broken one replaced": file("a.tmpl", '{{ define "title" }}{{ .No }}{{ end }}'),
      "replaced by a blank one": file("u.tmpl", '{{ define "title" }} {{ end }}'),
      "a broken default": file("u.tmpl", '{{ define "pagerduty.default.client" }}{{ .No }}{{ end }}'),
      "a broken part of a default": file("u.tmpl", '{{ define "__alertmanagerURL" }}{{ .No }}{{ end }}'),
      "a broken default that is not used": file(
        "u.tmpl",
        '{{ define "pagerduty.default.description" }}{{ .No }}{{ end }}',
      ),
      "a broken file that is not named": file("u.txt", "{{ end }}"),
      "a folder that matches": file("more.tmpl/a", ""),
      "no templates": top({ templates: [] }),
      "a glob that is not valid": top({ templates: ["*.tmpl", "[a"] }),
      "a second glob that matches nothing": doubtful(top({ templates: ["*.tmpl", "none/*"] })),
      "a glob that matches nothing": doubtful(top({ templates: ["none/*.tmpl"] })),
      "a misspelt key": pager({ severty: "info" }),
      "an unknown key": doubtful(pager({ escalation: "high" })),
      "an unknown key at the top": doubtful(top({ silences: [] })),
      "an unknown key in another receiver": doubtful(chat({ retries: 3 })),
      "a timeout with no unit": pager({ timeout: 1 }),
      "no routing key": pager({ routing_key: "" }),
      "a placeholder for the key": doubtful(pager({ routing_key: "$PAGER_KEY" })),
      "a placeholder for the URL": doubtful(pager({ url: "$PAGER_URL" })),
      "a placeholder for another's URL": doubtful(chat({ url: "$CHAT_URL" })),
      "a placeholder in another's path": chat({ url: `${services.url}/$CHAT_TOKEN` }),
      "another's URL has no scheme": chat({ url: "chat/hook" }),
      "a bad severity": pager({ severity: "{{ .CommonLabels.severity }}" }),
      "no integration": oncall({ pagerduty_configs: undefined }),
      "a second integration": oncall({ webhook_configs: [{ url: `${services.url}/second` }] }),
      "a templated URL": oncall({
        pagerduty_configs: undefined,
        webhook_configs: [{ url: `${services.url}/{{ .Status }}` }],
      }),
      "a templated URL that is empty": oncall({
        pagerduty_configs: undefined,
        webhook_configs: [{ url: "{{ .CommonLabels.absent }}" }],
      }),
      "a broken payload": oncall({
        pagerduty_configs: undefined,
        webhook_configs: [{ url: services.url, payload: { a: "{{ .No }}" } }],
      }),
      "another severity": branch({ matchers: ['severity="critical"'] }),
      "an unknown receiver": branch({ receiver: "on-call" }),
      "an unknown interval": branch({ mute_time_intervals: ["night"] }),
    };
    const names = Object.keys(edits);
    const cases = [
      ...names.map((name) => [name]),
      ...sample(fc.shuffledSubarray(names, { minLength: 2, maxLength: 2 }), 12),
      ["no templates", "a second integration"],
    ];
    const limit = pLimit(3);
    const results = await Promise.all(
      cases.map((chosen) => {
        const set = working();
        for (const name of chosen) edits[name](set);
        const { config, ...files } = set;
        const folder = folderWith({ ...files, "am.yml": dump(config) });
        const isEmpty = (name) =>
          name === "oncall" && !config.receivers[0].pagerduty_configs && !config.receivers[0].webhook_configs;
        const asked = [2, 3].map((major) =>
          limit(async () => (await receiversTold(major, folder, ALERT, isEmpty)).has("oncall")),
        );
        return Promise.all(asked).then((theirs) => ({ chosen, theirs, status: ours(folder)("oncall").status }));
      }),
    );
    const wrong = results.filter(
      ({ chosen, status, theirs }) =>
        !isRight(status, theirs, { isDoubtful: chosen.some((name) => edits[name].isDoubtful) }),
    );
    expect(wrong).toEqual([]);
    for (const status of ["pass", "fail", "unknown"])
      expect(results.filter((one) => one.status === status).length).toBeGreaterThan(5);
  });
});

// Changes to the working stack, each with what becomes of it: one answer, or one for each major version.
// Real Prometheus is started on each, so none names an address but the stack's own.
import { at, ERRORS, scrapeOf } from "./working.js";

const set = (part, fields) => (stack) =>
  Object.assign(stack[part], typeof fields === "function" ? fields(stack) : fields);
const file = (name, content) => set("files", { [name]: content });
const both =
  (...edits) =>
  (stack) =>
    edits.map((edit) => edit(stack));
const keepProd = { source_labels: ["env"], regex: "prod", action: "keep" };
const twoTargets = ({ address }) => ({
  static_configs: ["a", "b"].map((zone) => ({ targets: [address], labels: { zone } })),
});
const fromFile = set("job", { static_configs: undefined, file_sd_configs: [{ files: ["targets/*.json"] }] });
const fromHttp = ({ address }) => ({
  static_configs: undefined,
  http_sd_configs: [{ url: `http://${address}/targets` }],
});
const otherRules = (expr) => ({ groups: [{ name: "other", rules: [{ alert: "Other", expr }] }] });
const BYTES = scrapeOf(1).length;

/** These leave any stack as well as it was. */
export const HARMLESS = {
  "an external label": set("global", { external_labels: { cluster: "eu" } }),
  "no compression": set("job", { enable_compression: false }),
  "a rule file that isn't there": ({ prometheus }) => prometheus.rule_files?.push?.("more.yml"),
  "job files that aren't there": ({ prometheus }) => (prometheus.scrape_config_files ??= ["jobs.d/*.yml"]),
  "notes beside the rules": file("rules/README.md", "# Rules"),
  "a garbage collection target": set("prometheus", { runtime: { gogc: 50 } }),
  "a parameter": set("job", { params: { format: ["text"] } }),
};

export const CHANGES = [
  ["nothing", "works", () => {}],
  ["no alerting", "breaks route", set("prometheus", { alerting: undefined })],
  ["no Alertmanager targets", "breaks route", set("alertmanager", { static_configs: at() })],
  ["a dropped Alertmanager", "breaks route", set("alertmanager", { relabel_configs: [keepProd] })],
  [
    "an empty Alertmanager entry first",
    "works",
    ({ prometheus }) =>
      prometheus.alerting.alertmanagers.unshift({ static_configs: at(), alert_relabel_configs: [keepProd] }),
  ],
  [
    "two entries for one Alertmanager, the first of which drops the alert",
    "works",
    ({ prometheus, alertmanager, address }) => {
      alertmanager.alert_relabel_configs = [{ regex: "replica", action: "labeldrop" }];
      prometheus.alerting.alertmanagers.unshift({ static_configs: at(address), alert_relabel_configs: [keepProd] });
    },
  ],
  [
    "an Alertmanager's URL",
    "refused",
    set("alertmanager", ({ address }) => ({ static_configs: at(`http://${address}`) })),
  ],
  ["an unknown scheme", "breaks route", set("alertmanager", { scheme: "htp" })],
  ["API v1", { 2: "may break route", 3: "refused" }, set("alertmanager", { api_version: "v1" })],
  ["API v2", "works", set("alertmanager", { api_version: "v2" })],
  ["API v3", "refused", set("alertmanager", { api_version: "v3" })],
  ["the API in the prefix", "may break route", set("alertmanager", { path_prefix: "/api/v2/alerts" })],
  [
    "two logins",
    "refused",
    set("alertmanager", { basic_auth: { username: "a" }, authorization: { credentials: "b" } }),
  ],

  ["no rule_files", "may break rule", set("prometheus", { rule_files: undefined })],
  ["the wrong folder", "may break rule", set("prometheus", { rule_files: ["rule/*.yml"] })],
  ["the wrong extension", "may break rule", set("prometheus", { rule_files: ["rules/*.yaml"] })],
  ["braces in the glob", "may break rule", set("prometheus", { rule_files: ["rules/*.{yml,yaml}"] })],
  ["a range in the glob", "works", set("prometheus", { rule_files: ["./rules/[a-c]lert?.yml"] })],
  ["** in the glob", "refused", set("prometheus", { rule_files: ["rules/**/*.yml"] })],
  ["rule_files as text", "refused", set("prometheus", { rule_files: "rules/*.yml" })],
  ["a folder in rule_files", "breaks rule", set("prometheus", { rule_files: ["rules"] })],
  ["a unit test in the glob", "breaks rule", file("rules/alerts_test.yml", { rule_files: ["alerts.yml"], tests: [] })],
  ["a hidden unit test in the glob", "breaks rule", file("rules/.test.yml", { tests: [] })],
  ["a Kubernetes object in the glob", "breaks rule", file("rules/kustomization.yml", { kind: "Kustomization" })],
  ["broken rules in the glob", "breaks rule", file("rules/other.yml", otherRules("rate(x)"))],
  ["other rules in the glob", "works", file("rules/other.yml", otherRules("x > 1"))],
  ["an empty file in the glob", "works", file("rules/empty.yml", "")],
  ["a key of Thanos", "breaks rule", set("group", { partial_response_strategy: "warn" })],
  ["an unknown key in a rule", "may break rule", set("rule", { severity: "page" })],
  [
    "a key beside the groups, as for anchors",
    "may break rule",
    set("files", ({ group }) => ({ "rules/alerts.yml": { "x-page": { severity: "page" }, groups: [group] } })),
  ],
  ["a misspelt key in a group", "refused", set("group", { intervall: "1s" })],
  ["a group's limit that holds", "works", set("group", { limit: 1 })],
  [
    "a group's limit under its alerts",
    "may break rule",
    both(set("group", { limit: 1 }), set("rule", { expr: 'rate(calls_total{status="error"}[1m]) > 0.1' })),
  ],
  [
    "a group's limit under its records",
    "breaks rule",
    set("group", ({ rule }) => ({
      limit: 3,
      rules: [
        { record: "calls:rate", expr: "rate(calls_total[1m])" },
        { ...rule, expr: ERRORS.replace(/rate\(calls_total(.*?)\[1m\]\)/g, "calls:rate$1") },
      ],
    })),
  ],

  ["no jobs", "may break evidence", set("prometheus", { scrape_configs: undefined })],
  ["no targets", "breaks evidence", set("job", { static_configs: undefined })],
  ["a dropped target", "breaks evidence", set("job", { relabel_configs: [keepProd] })],
  [
    "a kept target",
    "works",
    set("job", ({ address }) => ({
      static_configs: [{ targets: [address], labels: { env: "prod" } }],
      relabel_configs: [keepProd],
    })),
  ],
  ["no address", "breaks evidence", set("job", { relabel_configs: [{ regex: "job", action: "labelkeep" }] })],
  ["a target's URL", "refused", set("job", ({ address }) => ({ static_configs: at(`${address}/metrics`) }))],
  [
    "a target's own long timeout",
    "breaks evidence",
    set("job", { relabel_configs: [{ target_label: "__scrape_timeout__", replacement: "5s" }] }),
  ],
  [
    "targets in a file",
    "works",
    both(
      fromFile,
      set("files", ({ address }) => ({ "targets/a.json": at(address) })),
    ),
  ],
  ["no file of targets", "may break evidence", fromFile],
  [
    "a port with too many digits",
    "breaks evidence",
    set("job", ({ address }) => ({ static_configs: at(`${address}00000`) })),
  ],
  [
    "two targets as one",
    "breaks evidence",
    set("job", ({ address }) => ({ static_configs: at(`${address}, ${address}`) })),
  ],
  [
    "a job that relabelling renames",
    "works",
    both(
      set("job", fromHttp),
      set("job", { relabel_configs: [{ target_label: "job", replacement: "shop" }] }),
      (s) => (s.rule.expr = s.rule.expr.replace("{", '{job="shop",')),
    ),
  ],
  ["discovered targets", "works", set("job", fromHttp)],
  [
    "discovered targets, all dropped",
    "breaks evidence",
    both(set("job", fromHttp), set("job", { relabel_configs: [{ source_labels: ["__address__"], action: "drop" }] })),
  ],
  [
    "the job in another file",
    "works",
    both(
      set("files", ({ job }) => ({ "jobs/a.yml": { scrape_configs: [job] } })),
      set("prometheus", { scrape_configs: undefined, scrape_config_files: ["jobs/*.yml"] }),
    ),
  ],
  [
    "a job twice",
    "refused",
    ({ prometheus }) => prometheus.scrape_configs.push({ job_name: "node" }, { job_name: "node" }),
  ],
  ["a job with no name", "refused", ({ prometheus }) => prometheus.scrape_configs.push({ metrics_path: "/" })],
  [
    "another job's long timeout",
    "refused",
    ({ prometheus }) => prometheus.scrape_configs.push({ job_name: "node", scrape_timeout: "2s" }),
  ],
  ["a long timeout", "refused", set("job", { scrape_timeout: "2s" })],
  ["a long global timeout", "refused", set("global", { scrape_timeout: "2s" })],
  [
    "a global timeout over the job's interval",
    "works",
    both(set("global", { scrape_interval: "1m", scrape_timeout: "30s" }), set("job", { scrape_interval: "1s" })),
  ],
  [
    "a labeldrop with a source",
    "refused",
    set("job", { metric_relabel_configs: [{ source_labels: ["a"], regex: "b", action: "labeldrop" }] }),
  ],
  ["a misspelt key", "refused", set("job", { sample_limt: 100 })],
  ["a misplaced key", "may break evidence", set("prometheus", { scrape_interval: "1s" })],
  ["an unknown key", "may break evidence", set("job", { stream_parse: true })],
  ["a key of version 3", { 2: "refused", 3: "works" }, set("job", { fallback_scrape_protocol: "PrometheusText0.0.4" })],
  ["a key of version 2", { 2: "works", 3: "refused" }, set("job", { scrape_classic_histograms: true })],
  ["an unknown protocol", "refused", set("job", { scrape_protocols: ["Text"] })],
  ["remote write with no URL", "refused", set("prometheus", { remote_write: [{ name: "a" }] })],

  ...[
    ["sample_limit", 5],
    ["label_limit", 5],
    ["label_name_length_limit", "__name__".length],
    ["label_value_length_limit", "process_open_fds".length],
  ].flatMap(([key, enough]) => [
    [`${key} just enough`, "works", set("job", { [key]: enough })],
    [`${key} too low`, "breaks evidence", set("job", { [key]: enough - 1 })],
  ]),
  [
    "a global sample_limit",
    "breaks evidence",
    both(set("global", { sample_limit: 4 }), set("job", { sample_limit: 0 })),
  ],
  [
    "sample_limit after relabelling",
    "works",
    set("job", {
      sample_limit: 4,
      metric_relabel_configs: [{ source_labels: ["__name__"], regex: "process_.*", action: "drop" }],
    }),
  ],
  ["a limit in quotes", "refused", set("job", { sample_limit: "100" })],
  ["body_size_limit enough", "works", set("job", { body_size_limit: "1KB" })],
  ["body_size_limit too low", "breaks evidence", set("job", { body_size_limit: `${BYTES}B` })],
  ["body_size_limit with no unit", "refused", set("job", { body_size_limit: 1000 })],
  ["target_limit just enough", "works", both(set("job", twoTargets), set("job", { target_limit: 2 }))],
  ["target_limit too low", "breaks evidence", both(set("job", twoTargets), set("job", { target_limit: 1 }))],
];

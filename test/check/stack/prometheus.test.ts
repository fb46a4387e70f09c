import { describe, expect, test } from "vitest";
import { monitoringProblems } from "../../../src/check/rules/problems.js";
import { prepareRuns } from "../../../src/check/run/prepare.js";
import { relabel } from "../../../src/prometheus/scrape/relabel.js";
import { describeProblems } from "../../../src/report/findings.js";
import { loadConfig } from "../../../src/setup/config/load.js";
import { CHANGES } from "./changes.js";
import { at, outcomeOf, workingStack, written } from "./working.js";

function changed(edit) {
  const stack = workingStack();
  edit(stack);
  return stack;
}

/** Also that the line which an uncertain problem gives settles it. */
function expectOutcome(stack, expected, major = 3) {
  const { outcome, stackProblems } = outcomeOf(stack, major);
  expect(outcome).toBe(expected);
  if (!outcome.startsWith("may")) return;
  const vouch = stackProblems.map(({ problem }) => /"vouch: \[(.*?)\]"/.exec(problem.next)[1]);
  stack.config.prometheus = { ...stack.config.prometheus, vouch };
  expect(outcomeOf(stack, major).outcome).toBe("works");
}

function findingsOf(stack) {
  const config = loadConfig({ config: written(stack) });
  return describeProblems(monitoringProblems(config), config).map(({ message }) => message);
}

test.each(CHANGES)("%s: %j", (_, expected, edit) => {
  const byMajor = typeof expected === "string" ? { 2: expected, 3: expected } : expected;
  for (const major of [2, 3]) expectOutcome(changed(edit), byMajor[major], major);
});

const inContainer = (s) => (s.prometheus.rule_files = ["/etc/prometheus/rules/*.yml"]);
const discovered = (s, ...relabel_configs) =>
  Object.assign(s.job, { static_configs: undefined, kubernetes_sd_configs: [{ role: "pod" }], relabel_configs });
const keep = (label) => ({ source_labels: [label], regex: "shop", action: "keep" });
const all =
  (...edits) =>
  (s) =>
    edits.map((edit) => edit(s));
const fromPod = (target_label, replacement) => ({
  source_labels: ["__meta_kubernetes_pod_name"],
  target_label,
  replacement,
});
const onJob = (s) => (s.rule.expr = 'up{job="shop-mcp"} == 0');
const stated = (target) => (s) => (s.config.target = target);
const labelled = (labels) => (s) => (s.job.static_configs[0].labels = labels);
const neverFailed = (s) =>
  (s.files["metrics.txt"] = s.files["metrics.txt"].replace(/.*"fetch",status="error".*\n/, ""));
const sentWith = (step) => (s) => {
  s.config.prometheus.rules = "elsewhere";
  s.prometheus.remote_write = [{ url: `http://${s.address}/`, write_relabel_configs: [step] }];
};
const inhibitedBy = (expr, severity) => (s) => {
  s.files["rules/more.yml"] = { groups: [{ name: "m", rules: [{ alert: "More", expr, labels: { severity } }] }] };
  s.routes.inhibit_rules = [{ source_matchers: ['severity="none"'], target_matchers: ['severity="page"'] }];
};
const newer = (metric) => ({ alert: "Newer", expr: `limitk(1, ${metric} # calls_total\n)` });

test.each([
  ["rules mounted in a container", "works", inContainer],
  [
    "a unit test mounted with them",
    "may break rule",
    (s) => {
      inContainer(s);
      s.files["rules/t.yml"] = { tests: [] };
    },
  ],
  ["a container's glob that misses them", "may break rule", (s) => (s.prometheus.rule_files = ["/etc/rules/*.rules"])],
  [
    "rules that another program evaluates",
    "works",
    (s) => {
      Object.assign(s.prometheus, { rule_files: undefined, alerting: undefined });
      Object.assign(s.group, { partial_response_strategy: "warn", source_tenants: ["a"], evaluation_delay: "1m" });
      s.config.prometheus.rules = "elsewhere";
    },
  ],
  [
    "no Alertmanager, where the chain ends at the rule",
    "works",
    (s) => {
      delete s.prometheus.alerting;
      delete s.config.alertmanager;
      delete s.config.page;
    },
  ],
  [
    "an unloaded file of rules on other things",
    "works",
    (s) => {
      s.files["nodes.yml"] = { groups: [{ name: "n", rules: [{ alert: "Disk", expr: "node_free < 1" }] }] };
      s.config.rules.push("nodes.yml");
    },
  ],
  ["pods kept by an annotation", "works", (s) => discovered(s, keep("__meta_kubernetes_pod_label_app"))],
  ["pods kept by a label that they never get", "breaks evidence", (s) => discovered(s, keep("app"))],
  [
    "pods kept by a copied label",
    "works",
    (s) => discovered(s, { action: "labelmap", regex: "__meta_kubernetes_pod_label_(.+)" }, keep("app")),
  ],
  ["a placeholder for a target", "may break route", (s) => (s.alertmanager.static_configs = at("$ALERTMANAGER:9093"))],
  [
    "a placeholder in another job",
    "works",
    (s) => s.prometheus.scrape_configs.push({ job_name: "node", scrape_interval: "$EVERY" }),
  ],
  ["a timeout of a millisecond", "may break evidence", (s) => (s.job.scrape_timeout = "1ms")],
  ["only Prometheus's own job", "may break evidence", (s) => (s.job.job_name = "prometheus")],
  [
    "a named job in files that aren't here",
    "may break evidence",
    (s) => {
      s.prometheus.scrape_config_files = ["/etc/jobs/*.yml"];
      s.config.prometheus.job = "other";
    },
  ],
  [
    "pushed metrics, and no job",
    "works",
    (s) => {
      delete s.prometheus.scrape_configs;
      s.config.pipeline = "pushed";
    },
  ],
  [
    "a limit, and no sample",
    "may break evidence",
    (s) => {
      s.job.sample_limit = 1000;
      delete s.config.sample;
    },
  ],
  [
    "a limit under another exporter's sample",
    "works",
    (s) => {
      s.files["node.txt"] = [1, 2, 3, 4, 5, 6].map((i) => `process_x{i="${i}"} 1\n`).join("");
      s.config.sample = ["metrics.txt", "node.txt"];
      s.job.sample_limit = 5;
    },
  ],
  [
    "no job for a family's own target",
    "may break evidence",
    (s) => (s.config.metrics.calls_total.target = { job: "gateway" }),
  ],
  [
    "histograms stored only as native ones",
    "breaks evidence",
    (s) => {
      delete s.config.sample;
      s.config.metrics.took_seconds = { time: "handler" };
      s.rule.expr = "rate(took_seconds_sum[1m]) > 1";
      s.global.convert_classic_histograms_to_nhcb = true;
    },
  ],
  [
    "a route on a label from the environment",
    "may break route",
    (s) => {
      s.global.external_labels = { env: "$ENV" };
      s.routes.route.routes = [{ matchers: ['env="staging"'] }];
    },
  ],
  ["newer PromQL on other things", "works", (s) => s.group.rules.push(newer("node_free"))],
  ["newer PromQL on another job", "works", (s) => s.group.rules.push(newer('up{job="node"}'))],
  ["newer PromQL on the server", "may break rule", (s) => s.group.rules.push(newer('calls_total{status="error"}'))],
  ["pods kept by a Service's label", "breaks evidence", (s) => discovered(s, keep("__meta_kubernetes_service_name"))],
  [
    "pods kept by a key with dots",
    "breaks evidence",
    (s) => discovered(s, keep("__meta_kubernetes_pod_label_a.io/name")),
  ],
  ["pods kept by a plural", "breaks evidence", (s) => discovered(s, keep("__meta_kubernetes_pod_labels_app"))],
  ["pods whose address gets a scheme", "breaks evidence", (s) => discovered(s, fromPod("__address__", "http://$1"))],
  ["pods whose address gets a port", "works", (s) => discovered(s, fromPod("__address__", "$1:9464"))],
  ["a job label from the pod", "works", (s) => discovered(s, fromPod("job"))],
  [
    "a job label from the pod, and a rule on it",
    "may break evidence",
    all(onJob, (s) => discovered(s, fromPod("job"))),
  ],
  [
    "a job label that `target` contradicts",
    "may break evidence",
    all(onJob, stated({ job: "shop-mcp" }), labelled({ job: "x" })),
  ],
  [
    "another label that `target` contradicts",
    "may break evidence",
    all(stated({ env: "prod" }), labelled({ env: "dev" })),
  ],
  [
    "a label that the series may overrule",
    "works",
    all(stated({ env: "prod" }), labelled({ env: "dev" }), (s) => (s.job.honor_labels = true)),
  ],
  ["a port past the last", "breaks route", (s) => (s.alertmanager.static_configs = at("am:90930"))],
  ["a port by its name", "breaks evidence", (s) => (s.job.static_configs = at("shop:metrics"))],
  ["two addresses in one", "breaks evidence", (s) => (s.job.static_configs = at("a:1,b:1"))],
  [
    "an IPv6 address, and one with no port",
    "works",
    all(
      (s) => (s.job.static_configs = at("[::1]:9")),
      (s) => (s.alertmanager.static_configs = at("am")),
    ),
  ],
  ["a prober's job", "may break evidence", (s) => (s.job.metrics_path = "/probe")],
  [
    "a limit that a tool's first failure passes",
    "may break evidence",
    all(neverFailed, (s) => (s.job.sample_limit = 4)),
  ],
  ["a limit with room for that", "works", all(neverFailed, (s) => (s.job.sample_limit = 5))],
  [
    "remote write that drops the metric",
    "may break evidence",
    sentWith({ source_labels: ["__name__"], regex: "calls_.*", action: "drop" }),
  ],
  ["remote write that drops the status", "may break evidence", sentWith({ regex: "status", action: "labeldrop" })],
  [
    "remote write that drops other things",
    "works",
    sentWith({ source_labels: ["__name__"], regex: "go_.*", action: "drop" }),
  ],
  [
    "a route on an external label, and rules elsewhere",
    "may break route",
    (s) => {
      s.config.prometheus.rules = "elsewhere";
      s.global.external_labels = { env: "prod" };
      s.routes.route.routes = [{ matchers: ['env="prod"'] }];
    },
  ],
  ["a loaded file whose alert may inhibit", "may break route", inhibitedBy("vector(1)", "none")],
  ["a loaded file whose alert is no source", "works", inhibitedBy("vector(1)", "info")],
  ["a loaded file about other things", "works", inhibitedBy("node_free < 1", "none")],
  [
    "a PrometheusRule that no operator unwraps",
    "may break rule",
    (s) => {
      s.files["k8s.yml"] = { kind: "PrometheusRule", spec: { groups: [s.group] } };
      s.config.rules = ["k8s.yml"];
    },
  ],
])("%s: %s", (_, expected, edit) => expectOutcome(changed(edit), expected));

test.each([
  ["absent(up == 1)", "may break rule"],
  ["sum(up) == 0", "may break rule"],
  ["absent(process_open_fds)", "may break rule"],
  ['absent(up{job="shop-mcp"} == 1)', "works"],
  ["up == 0", "works"],
  ["count(up == 0) > 0", "works"],
  ["sum by (job) (up) == 0", "works"],
  ["absent(calls_total)", "works"],
])("beside another job, %s: %s", (expr, expected) => {
  const stack = changed((s) => (s.rule.expr = expr));
  expectOutcome(stack, "works");
  stack.prometheus.scrape_configs.push({ job_name: "node", static_configs: at("node:9100") });
  expectOutcome(stack, expected);
});

test.each([
  [{ static_configs: at("pushgateway:9091") }, "may break evidence"],
  [{ static_configs: at("otel-collector:8889") }, "may break evidence"],
  [{ metrics_path: "/federate", params: { "match[]": ["calls_total"] } }, "may break evidence"],
  [{ static_configs: at("hotel-collector:9091") }, "works"],
])("a job with %j %s until `pipeline` is stated", (settings, expected) => {
  const stack = changed((s) => Object.assign(s.job, settings));
  expect(outcomeOf(stack).outcome).toBe(expected);
  stack.config.pipeline = "scraped";
  expect(outcomeOf(stack).outcome).toBe("works");
});

test.each([
  [['{job="shop-mcp"}'], "works"],
  [['{job=~".+"}'], "works"],
  [["node_load1", '{__name__=~"calls_.*"}'], "works"],
  [['calls_total{status="ok"}', 'calls_total{status="error"}'], "works"],
  [['{job=~".*"}'], "works"],
  [['{"calls_total"}'], "works"],
  [["{}"], "breaks evidence"],
  [["calls_total offset 1m"], "breaks evidence"],
  [undefined, "breaks evidence"],
  [['{job="node"}'], "breaks evidence"],
  [['{__name__=~"job:.*"}'], "breaks evidence"],
  [['calls_total{status="ok"}'], "breaks evidence"],
  [["calls_total", "rate(calls_total[1m])"], "breaks evidence"],
  [["calls_total", "{job="], "breaks evidence"],
  [['calls_total{status="error"}'], "may break evidence"],
  [['calls_total{tool="search"}'], "may break evidence"],
  [['{team="shop"}'], "may break evidence"],
])("federating %j: %s", (selectors, expected) => {
  const stack = changed((s) => {
    const params = selectors && { "match[]": selectors };
    Object.assign(s.job, { job_name: "federate", metrics_path: "/federate", honor_labels: true, params });
    Object.assign(s.config, { pipeline: "collector", target: { job: "shop-mcp" } });
    s.config.prometheus.job = "federate";
  });
  expectOutcome(stack, expected);
});

test("another target of the server's own job can hide its outage", () => {
  const stack = changed((s) => {
    s.job.static_configs = ["prod", "dev"].map((env) => ({ targets: [`${env}:9`], labels: { env } }));
    s.config.target = { env: "prod" };
    s.rule.expr = 'absent(up{job="shop-mcp", env="prod"} == 1)';
  });
  expectOutcome(stack, "works");
  stack.rule.expr = 'absent(up{job="shop-mcp"} == 1)';
  expectOutcome(stack, "may break rule");
});

test("what relabelling gives every discovered target is tested", () => {
  const constants = Object.entries({ job: "shop", env: "prod", __scrape_interval__: "2m" });
  const steps = constants.map(([target_label, replacement]) => ({ target_label, replacement }));
  const { metrics, intervals } = loadConfig({
    config: written(changed((s) => discovered(s, ...steps, fromPod("pod")))),
  });
  expect([metrics.target, metrics.instances, intervals.scrape]).toEqual([{ job: "shop", env: "prod" }, [], 120_000]);
});

test("another program reads the series with their external labels", () => {
  const stack = changed((s) => (s.global.external_labels = { cluster: "eu" }));
  expect(loadConfig({ config: written(stack) }).metrics.target).toEqual({ job: "shop-mcp" });
  stack.config.prometheus.rules = "elsewhere";
  expect(loadConfig({ config: written(stack) }).metrics.target).toEqual({ job: "shop-mcp", cluster: "eu" });
});

test("a selection that static targets leave empty names what it needs", async () => {
  const config = written(changed((s) => (s.config.scenarios = ["server-removed"])));
  await expect(prepareRuns({ config })).rejects.toMatchObject({
    problems: [{ next: expect.stringContaining("need discovery") }],
  });
});

test("problems, and rules that were left out, are among the findings", () => {
  const stack = changed((s) => {
    delete s.prometheus.alerting;
    s.group.rules.push(newer("node_free"));
  });
  expect(findingsOf(stack)).toEqual([
    expect.stringMatching(/has no Alertmanager/),
    expect.stringMatching(/^Newer was left out/),
  ]);
});

test("`intervals` can't be shorter than the real ones", () => {
  const stack = changed((s) => {
    s.global.scrape_interval = "20s";
    s.config.intervals = { scrape: "5s", evaluation: "5s" };
  });
  expect(loadConfig({ config: written(stack) }).intervals).toMatchObject({ scrape: 20_000, evaluation: 5000 });
  expect(findingsOf(stack)).toEqual([expect.stringMatching(/is 5s, but Prometheus's is 20s/)]);
});

describe("the operator's resources", () => {
  function cluster(edit) {
    const stack = workingStack();
    const object = (kind, namespace, spec) => ({
      kind,
      metadata: { name: "shop", namespace, labels: { team: "a" } },
      spec,
    });
    const team = () => ({ matchLabels: { team: "a" } });
    const endpoint = { port: "metrics", interval: "15s" };
    const parts = {
      prometheus: object("Prometheus", "monitoring", {
        ruleSelector: team(),
        ruleNamespaceSelector: {},
        serviceMonitorSelector: team(),
        serviceMonitorNamespaceSelector: {},
        alerting: { alertmanagers: [{ name: "main", port: "web" }] },
      }),
      rules: object("PrometheusRule", "shop", { groups: [stack.group] }),
      monitor: object("ServiceMonitor", "shop", { selector: team(), endpoints: [endpoint] }),
      service: object("Service", "shop", { ports: [{ name: "metrics" }] }),
    };
    edit({ ...parts, parts, endpoint, spec: parts.prometheus.spec, object });
    for (const [name, part] of Object.entries(parts)) stack.files[`k8s/${name}.yaml`] = part;
    Object.assign(stack.config, { rules: ["k8s"], prometheus: undefined });
    return stack;
  }
  const namespaces = (labels) => (k) => (k.spec.ruleNamespaceSelector = { matchLabels: labels });
  const keepNamespace = (regex) => ({ sourceLabels: ["__meta_kubernetes_namespace"], regex, action: "keep" });
  const behind = (team, targetPort) => (k) => {
    k.service.spec = { selector: { team }, ports: [{ name: "metrics", targetPort }] };
    const template = { metadata: { labels: { team: "a" } }, spec: { containers: [{ ports: [{ name: "metrics" }] }] } };
    k.parts.deployment = k.object("Deployment", "shop", { template });
  };
  const pods = (labels) => (k) => {
    k.parts.monitor = k.object("PodMonitor", "shop", {
      selector: k.monitor.spec.selector,
      podMetricsEndpoints: [k.endpoint],
    });
    k.parts.service = k.object("Deployment", "shop", {
      template: { metadata: { labels }, spec: { containers: [k.service.spec] } },
    });
    Object.assign(k.spec, { podMonitorSelector: {}, podMonitorNamespaceSelector: {} });
  };

  test.each([
    ["as they are", "works", () => {}],
    ["without the Prometheus", "works", (k) => delete k.parts.prometheus],
    ["without the monitor", "may break evidence", (k) => delete k.parts.monitor],
    ["without the monitor and the Prometheus", "works", (k) => delete k.parts.monitor && delete k.parts.prometheus],
    [
      "with only another Service's monitor",
      "may break evidence",
      (k) => {
        k.parts.server = { kind: "Service", metadata: { name: "shop-mcp", namespace: "shop" } };
      },
    ],
    ["with a monitor that selects the server's Service", "works", (k) => (k.service.metadata.name = "shop-mcp")],
    ["beside only an agent", "may break rule", (k) => (k.prometheus.kind = "PrometheusAgent")],
    [
      "an agent, and a ThanosRuler",
      "works",
      (k) => {
        k.prometheus.kind = "PrometheusAgent";
        k.parts.ruler = k.object("ThanosRuler", "shop", { ruleSelector: {}, alertmanagersUrl: ["http://127.0.0.1:9"] });
      },
    ],
    [
      "plain rules, and no ruleSelector",
      "may break rule",
      (k) => {
        k.parts.rules = k.rules.spec;
        delete k.spec.ruleSelector;
      },
    ],
    ["rules with other labels", "breaks rule", (k) => (k.rules.metadata.labels = { team: "b" })],
    ["no ruleSelector", "breaks rule", (k) => delete k.spec.ruleSelector],
    [
      "an expression that holds",
      "works",
      (k) => (k.spec.ruleSelector = { matchExpressions: [{ key: "x", operator: "NotIn", values: ["y"] }] }),
    ],
    [
      "an expression that doesn't",
      "breaks rule",
      (k) => (k.spec.ruleSelector = { matchExpressions: [{ key: "x", operator: "Exists" }] }),
    ],
    ["no ruleNamespaceSelector", "breaks rule", (k) => delete k.spec.ruleNamespaceSelector],
    [
      "nor a namespace on the rules",
      "may break rule",
      (k) => {
        delete k.spec.ruleNamespaceSelector;
        delete k.rules.metadata.namespace;
      },
    ],
    ["a namespace by its name", "works", namespaces({ "kubernetes.io/metadata.name": "shop" })],
    ["a namespace by labels that we can't see", "may break rule", namespaces({ team: "a" })],
    [
      "a namespace by labels that it lacks",
      "breaks rule",
      (k) => {
        namespaces({ team: "b" })(k);
        k.parts.namespace = k.object("Namespace");
      },
    ],
    [
      "a ThanosRuler that takes them",
      "works",
      (k) => {
        k.parts.ruler = k.object("ThanosRuler", "shop", { ruleSelector: {}, alertmanagersUrl: ["http://127.0.0.1:9"] });
        delete k.spec.ruleSelector;
      },
    ],
    [
      "rules confined to another namespace",
      "breaks rule",
      (k) => {
        k.spec.enforcedNamespaceLabel = "namespace";
        k.rules.metadata.namespace = "monitoring";
      },
    ],
    ["no alerting", "breaks route", (k) => delete k.spec.alerting],
    ["no replicas", "breaks evidence", (k) => (k.spec.replicas = 0)],
    ["a monitor with other labels", "breaks evidence", (k) => (k.monitor.metadata.labels = {})],
    ["no serviceMonitorNamespaceSelector", "breaks evidence", (k) => delete k.spec.serviceMonitorNamespaceSelector],
    ["a Service with other labels", "breaks evidence", (k) => (k.service.metadata.labels = {})],
    ["a Service in another namespace", "breaks evidence", (k) => (k.service.metadata.namespace = "other")],
    [
      "a monitor of any namespace",
      "works",
      (k) => {
        k.service.metadata.namespace = "other";
        k.monitor.spec.namespaceSelector = { any: true };
      },
    ],
    ["a port that the Service lacks", "breaks evidence", (k) => (k.endpoint.port = "http")],
    ["no endpoints", "breaks evidence", (k) => (k.monitor.spec.endpoints = [])],
    ["a timeout over the interval", "breaks evidence", (k) => (k.endpoint.scrapeTimeout = "20s")],
    [
      "relabelling that drops all",
      "breaks evidence",
      (k) => (k.endpoint.relabelings = [{ sourceLabels: ["env"], regex: "prod", action: "Keep" }]),
    ],
    ["a monitor's limit", "breaks evidence", (k) => (k.monitor.spec.sampleLimit = 4)],
    [
      "an enforced limit",
      "breaks evidence",
      (k) => {
        k.monitor.spec.sampleLimit = 100;
        k.spec.enforcedSampleLimit = 4;
      },
    ],
    ["an enforced limit that holds", "works", (k) => (k.spec.enforcedSampleLimit = 5)],
    ["a PodMonitor", "works", pods({ team: "a" })],
    ["pods with other labels", "breaks evidence", pods({ team: "b" })],
    [
      "a namespace that relabelling doesn't keep",
      "breaks evidence",
      (k) => (k.endpoint.relabelings = [keepNamespace("prod")]),
    ],
    ["a namespace that relabelling keeps", "works", (k) => (k.endpoint.relabelings = [keepNamespace("shop")])],
    ["a scrape class that isn't there", "breaks evidence", (k) => (k.monitor.spec.scrapeClass = "mesh")],
    [
      "a default class that drops all",
      "breaks evidence",
      (k) => (k.spec.scrapeClasses = [{ name: "a", default: true, relabelings: [{ action: "drop" }] }]),
    ],
    [
      "another class that drops all",
      "works",
      (k) => (k.spec.scrapeClasses = [{ name: "a", relabelings: [{ action: "drop" }] }]),
    ],
    ["a token in a file", "works", (k) => (k.endpoint.bearerTokenFile = "/token")],
    [
      "a token in a file, where files are denied",
      "breaks evidence",
      (k) => {
        k.endpoint.bearerTokenFile = "/token";
        k.spec.arbitraryFSAccessThroughSMs = { deny: true };
      },
    ],
    ["the Prometheus's own long timeout", "breaks evidence", (k) => (k.spec.scrapeTimeout = "1m")],
    ["a timeout of a millisecond", "may break evidence", (k) => (k.endpoint.scrapeTimeout = "1ms")],
    [
      "a dropped Alertmanager",
      "breaks route",
      (k) => (k.spec.alerting.alertmanagers[0].relabelings = [{ action: "drop" }]),
    ],
    [
      "alert relabelling in a Secret",
      "may break route",
      (k) => (k.spec.additionalAlertRelabelConfigs = { name: "s", key: "k" }),
    ],
    [
      "rules in one Prometheus, and the monitor in another",
      "may break evidence",
      (k) => {
        k.parts.other = k.object("Prometheus", "other", { ...k.spec, serviceMonitorSelector: undefined });
        delete k.spec.ruleSelector;
      },
    ],
    ["a Service with its pods", "works", behind("a", "metrics")],
    ["a Service that selects other pods", "may break evidence", behind("b", "metrics")],
    ["a targetPort that the pods lack", "may break evidence", behind("a", "prom")],
    ["a targetPort by number", "works", behind("a", 9464)],
  ])("%s: %s", (_, expected, edit) => expectOutcome(cluster(edit), expected));

  test.each([
    [{ job: "shop", namespace: "shop", service: "shop", endpoint: "metrics" }, () => {}],
    [
      { job: "a", team: "a", namespace: "shop", service: "shop", endpoint: "metrics" },
      (k) => Object.assign(k.monitor.spec, { jobLabel: "team", targetLabels: ["team"] }),
    ],
    [{ job: "shop/shop", namespace: "shop", endpoint: "metrics" }, pods({ team: "a" })],
    [{ namespace: "shop", endpoint: "metrics" }, (k) => delete k.parts.service],
  ])("give the target the labels %j", (labels, edit) => {
    expect(loadConfig({ config: written(cluster(edit)) }).metrics.target).toEqual(labels);
  });

  test("work beside only an agent, if the rules are evaluated elsewhere", () => {
    const stack = cluster((k) => (k.prometheus.kind = "PrometheusAgent"));
    stack.config.prometheus = { rules: "elsewhere" };
    expectOutcome(stack, "works");
  });

  test("don't take another monitor for the named one", () => {
    const stack = cluster(() => {});
    stack.config.prometheus = { job: "billing" };
    expectOutcome(stack, "may break evidence");
  });

  test.each([
    ["calls_total", "works"],
    ["node_load1", "breaks evidence"],
  ])("federate %s: %s", (selector, expected) => {
    const stack = cluster((k) => Object.assign(k.endpoint, { path: "/federate", params: { "match[]": [selector] } }));
    stack.config.pipeline = "collector";
    expectOutcome(stack, expected);
  });

  test("leave a named monitor that isn't there unknown", () => {
    const stack = cluster((k) => delete k.parts.monitor);
    stack.config.prometheus = { job: "shop" };
    expectOutcome(stack, "may break evidence");
  });

  test("give alerts the labels and the relabelling of the resource that evaluates them", () => {
    const alertsOf = (edit) => {
      const { externalLabels, alertRelabelling } = loadConfig({ config: written(cluster(edit)) });
      return relabel({ severity: "page", ...externalLabels }, alertRelabelling, 3);
    };
    const another = (k) => (k.parts.another = k.object("Prometheus", "other", { externalLabels: { env: "dev" } }));
    expect(alertsOf(another)).toEqual({ severity: "page", prometheus: "monitoring/shop" });
    expect(alertsOf((k) => (k.spec.prometheusExternalLabelName = ""))).toEqual({ severity: "page" });
    const alertRelabelings = [{ sourceLabels: ["severity"], regex: "page", action: "drop" }];
    expect(alertsOf((k) => Object.assign(k.spec.alerting.alertmanagers[0], { alertRelabelings }))).toBeUndefined();
    const thanos = (k) => {
      k.parts.ruler = k.object("ThanosRuler", "shop", {
        ruleSelector: {},
        labels: { env: "prod" },
        alertDropLabels: ["severity"],
      });
      delete k.spec.ruleSelector;
    };
    expect(alertsOf(thanos)).toEqual({ env: "prod" });
  });

  test("give the intervals and the metric relabelling", () => {
    const stack = cluster((k) => (k.endpoint.metricRelabelings = [{ regex: "tool", action: "labeldrop" }]));
    expect(loadConfig({ config: written(stack) })).toMatchObject({
      intervals: { scrape: 15_000, evaluation: 30_000 },
      metrics: { relabelling: [{ action: "labeldrop" }] },
    });
  });

  test("a VMRule is evaluated as PromQL, but for its MetricsQL, and a finding says so", () => {
    const stack = cluster((k) => {
      k.rules.kind = "VMRule";
      k.rules.spec.groups.push({
        name: "vm",
        concurrency: 2,
        rules: [{ alert: "Load", expr: "rate(node_load) default 0" }],
      });
    });
    expectOutcome(stack, "works");
    expect(findingsOf(stack)).toEqual([
      expect.stringMatching(/evaluated as PromQL/),
      expect.stringMatching(/^Load was left out/),
    ]);
  });
});

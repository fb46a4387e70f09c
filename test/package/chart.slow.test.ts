import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse, parseAllDocuments, stringify } from "yaml";
import { loadConfig } from "../../src/setup/config/load.js";
import { run } from "../../src/testing/run.js";
import { MONITORING } from "../library/monitoring.js";
import { folderWith } from "../support/cli.js";
import { has } from "../support/needs.js";
import { render } from "./chart.js";

const read = (...path) => readFileSync(join(MONITORING, ...path), "utf8");
const LEAST = ["--set=image=mcp-monitor:1", "--set=config=servers:"];
const SELECTED = [...LEAST, "--set=selectedBy.release=main"];

/** As kube-prometheus-stack selects, with the team's own server beside our objects. */
const CLUSTER = `
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: { name: main, namespace: obs }
spec:
  serviceMonitorSelector: { matchLabels: { release: main } }
  ruleSelector: { matchLabels: { release: main } }
  alerting: { alertmanagers: [{ namespace: obs, name: alertmanager, port: web }] }
`;
const SERVER = `
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: { name: billing, namespace: obs, labels: { release: main } }
spec:
  selector: { matchLabels: { app: billing } }
  endpoints: [{ port: metrics, interval: 1m, relabelings: [{ targetLabel: job, replacement: mcp-server }] }]
`;

function team(options, cluster, more = {}) {
  const config = {
    ...parse(read("firedrill.yaml")),
    ...{ rules: ["rendered.yaml"], prometheus: "cluster.yaml", intervals: undefined },
    ...{ alertmanager: join(MONITORING, "alertmanager.yml"), dashboard: join(MONITORING, "dashboard.json") },
    ...more,
  };
  const files = { "rendered.yaml": render(...options).text, "cluster.yaml": cluster.join("---") };
  const cwd = folderWith({ ...files, "firedrill.yaml": stringify(config) });
  return {
    metrics: () => loadConfig({ config: join(cwd, "firedrill.yaml") }).metrics,
    run: (...scenarios) => run({ scenarios, config: join(cwd, "firedrill.yaml") }),
  };
}

describe.skipIf(!has.helm)("the chart", () => {
  test("holds the rules, the runbooks and the dashboard of monitoring/, unchanged", () => {
    const { ofKind, configMap } = render(...LEAST);
    const rules = readdirSync(join(MONITORING, "rules")).map((name) => parse(read("rules", name)));
    expect(ofKind("PrometheusRule").map(({ spec }) => spec)).toEqual(rules);
    const runbooks = readdirSync(join(MONITORING, "runbooks")).map((name) => [name, read("runbooks", name)]);
    expect(configMap("eu-runbooks")).toEqual(Object.fromEntries(runbooks));
    expect(configMap("eu-dashboard")).toEqual({ "mcp.json": read("dashboard.json") });
  });

  test("passes `run` under a Prometheus that selects it", async () => {
    const names = ["monitor-dies", "gateway-down", "scrapes-fail", "heartbeat-through-an-outage"];
    const { status, scenarios, findings } = await team(SELECTED, [CLUSTER, SERVER]).run(...names);
    const unmet = scenarios.flatMap(({ expectations }) => expectations.filter((one) => one.status !== "pass"));
    expect([status, unmet, findings]).toEqual(["pass", [], []]);
  });

  test("fails it under one that doesn't", async () => {
    const { scenarios } = await team(LEAST, [CLUSTER, SERVER]).run("gateway-down", "heartbeat-through-an-outage");
    expect(scenarios.map(({ status, brokenLink }) => `${status} ${brokenLink}`)).toEqual(["fail rule", "fail rule"]);
  });

  test("gives the monitor's series the job that the rules read, and no label that its own have", async () => {
    const monitored = team(SELECTED, [CLUSTER], { prometheus: { file: "cluster.yaml", job: "eu" } });
    const { target, families } = monitored.metrics();
    expect(target).toEqual({ job: "mcp-monitor", namespace: "obs", service: "eu", endpoint: "metrics" });
    const own = families.filter(({ exporter }) => exporter === "monitor").flatMap(({ labels }) => Object.keys(labels));
    expect(own.filter((name) => [...Object.keys(target), "instance", "pod", "container"].includes(name))).toEqual([]);
    expect((await monitored.run("gateway-down")).status).toBe("pass");
  });

  test("is not taken for what scrapes the server", async () => {
    expect((await team(SELECTED, [CLUSTER]).run("gateway-down")).status).toBe("unknown");
  });

  test("keeps as text the values that Helm or YAML would take for something else", () => {
    const { ofKind, text } = render(...LEAST, "--set=args={--listen,9464}", "--set=selectedBy.on=1");
    expect(ofKind("Deployment")[0].spec.template.spec.containers[0].args.at(-1)).toBe("9464");
    expect(text).toContain('"on": "1"');
  });

  test("refuses values that it would lose, or that the cluster would refuse", () => {
    expect(() => render(...LEAST, "--set=files.monitor\\.yaml=a")).toThrow("is the name of the config");
    expect(() => render(...LEAST, "--set=files.deploy/billing=a")).toThrow("by its file name alone");
  });

  test("lets Prometheus select by a label that the chart sets too", () => {
    const { ofKind, text } = render(...LEAST, "--set=selectedBy.app\\.kubernetes\\.io/instance=main");
    expect(ofKind("ServiceMonitor")[0].metadata.labels["app.kubernetes.io/instance"]).toBe("main");
    expect(parseAllDocuments(text).flatMap(({ errors }) => errors)).toEqual([]);
  });

  test("says what it lacks", () => {
    expect(() => render(LEAST[0])).toThrow("--set-file config=monitor.yaml");
    expect(() => render(LEAST[1])).toThrow("--set image=");
    expect(() => render(...LEAST, "--set=files.manifest.yaml=a")).toThrow("a backslash before each dot");
  });
});

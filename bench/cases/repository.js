// `list`, `init` and `run` in a small repository, and in a large one.
import { dirname, join } from "node:path";
import { catalog, counted, listOf, saved } from "../inputs.js";
import { newCache, scratch, timeFiredrill } from "../measure.js";

function repository(size) {
  const save = (name, content) => saved(`repository-${size}/${name}`, content);
  const lines = (line) => listOf(size, line).join("\n");
  const rule = (i) =>
    `  - { alert: Failing${i}, expr: 'rate(tool_calls_total{tool="search_${i}",status="error"}[5m]) > 1', labels: { severity: page, team: t${i} } }`;
  save("alerts.yml", `groups:\n- name: tools\n  rules:\n${lines(rule)}`);
  const routes = lines((i) => `  - { receiver: t${i}, matchers: [team=t${i}] }`);
  const receivers = lines((i) => `- { name: t${i}, webhook_configs: [{ url: <secret> }] }`);
  save("alertmanager.yml", `route:\n  receiver: t0\n  routes:\n${routes}\nreceivers:\n${receivers}`);
  const series = lines((i) =>
    ["ok", "error"].map((status) => `tool_calls_total{tool="search_${i}",status="${status}"} 1`).join("\n"),
  );
  return dirname(save("metrics.txt", `# TYPE tool_calls_total counter\n${series}\n`));
}

export default async function* rows() {
  const row = (name, args, options) => ({ name, value: timeFiredrill(args, options).seconds, unit: "s" });
  yield row("`list`, the library", ["list"]);
  for (let i = 0; i < 1000; i++) saved(`scenarios/s${i}.yaml`, `faults: [{ fault: tool-error }]\nexpect: [quiet]`);
  yield row("`list`, 1,000 scenarios", ["list", join(scratch, "scenarios")]);

  for (const size of [10, 1000]) {
    const options = { cwd: repository(size), runs: 1 };
    const each = `${counted(size, "rule")}, routes and tools`;
    yield row(`\`init\`, ${each}`, ["init", "--yes", "--sample", "metrics.txt"], options);
    const config = saved(`repository-${size}/bench.yaml`, {
      rules: "alerts.yml",
      alertmanager: "alertmanager.yml",
      server: catalog(`tools-${size}.json`, undefined, size),
      page: { receiver: "t0" },
      ticket: { receiver: "t1" },
      metrics: {
        tool_calls_total: { count: "handler", labels: { tool: "$tool", status: { ok: "ok", else: "error" } } },
      },
    });
    yield row(`\`run healthy\`, ${each}`, ["run", "healthy", "--config", config], options);
  }

  for (const size of [1, 2, 10]) {
    const servers = listOf(size, (i) => [`s${i}`, { target: { job: `s${i}` }, profiles: "otel" }]);
    const rule = { alert: "Down", expr: "up == 0", for: "2m", labels: { severity: "page" } };
    saved(`servers-${size}/alerts.yml`, { groups: [{ name: "all", rules: [rule] }] });
    const config = saved(`servers-${size}/firedrill.yaml`, {
      rules: "alerts.yml",
      servers: Object.fromEntries(servers),
    });
    const args = ["run", "healthy", "server-down", "--config", config];
    yield row(`\`run\` of 2 scenarios, ${counted(size, "server")}, empty cache`, args, { env: newCache(), runs: 1 });
  }
}

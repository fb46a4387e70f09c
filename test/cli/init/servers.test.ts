// `init` in a repository with several servers.
import { readdirSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { askNobody } from "../../../src/cli/init/ask.js";
import { init } from "../../../src/cli/init/init.js";
import { listening } from "../../real/drill/support.js";
import { folderWith, ROOT } from "../../support/cli.js";
import { alert, twoServers } from "../../support/two-servers.js";

const scrape = (name) => `# TYPE ${name} counter\n${name}{status="ok"} 9\n`;
const failing = (name, job) => alert(`${job}Errors`, `rate(${name}{job="${job}", status="error"}[5m]) > 1`);

function repository(billing, orders) {
  const { "firedrill.yaml": _, ...files } = twoServers({
    rules: [failing(billing, "billing"), failing(orders, "orders")],
  });
  return { ...files, "a.txt": scrape(billing), "b.txt": scrape(orders) };
}
const ALIKE = repository("tool_calls_total", "tool_calls_total");

async function initIn(files, options, ask = askNobody) {
  process.chdir(folderWith(files));
  onTestFinished(() => process.chdir(ROOT));
  const result = await init(options, ask);
  return { ...result, config: parse(readFileSync("firedrill.yaml", "utf8")) };
}

test.each([
  ["its metrics bear the job's name", repository("billing_tool_calls_total", "orders_tool_calls_total")],
  ["only that job's rules read its metrics", repository("tool_calls_total", "tool_runs_total")],
])("a sample goes with its own job, where %s", async (_, files) => {
  const { config, findings } = await initIn(files, { sample: "b.txt" });
  expect([config.prometheus.job, config.page.receiver, findings]).toEqual(["orders", "orders", []]);
});

test("where nothing shows whose a sample is, it asks, or else writes nothing", async () => {
  await expect(initIn(ALIKE, { sample: "b.txt" })).rejects.toThrow(
    /scrape of billing or orders\n.*--sample billing=FILE/,
  );
  expect(readdirSync(".")).not.toContain("firedrill.yaml");
  await expect(initIn(ALIKE, { sample: "b.txt", job: ["billing", "orders"] })).rejects.toThrow("billing or orders");
  const ask = async (question) =>
    /sample from/.test(question.text) ? { value: "orders", isGuess: false } : askNobody(question);
  expect((await initIn(ALIKE, { sample: "b.txt" }, ask)).config.prometheus.job).toBe("orders");
});

test("a page's address shows its job, and overrules the command", async () => {
  const origin = await listening((_, response) => response.end(scrape("tool_calls_total")));
  const files = {
    ...ALIKE,
    "prometheus.yml": ALIKE["prometheus.yml"].replace("orders.invalid:9464", new URL(origin).host),
  };
  expect((await initIn(files, { sample: `${origin}/metrics` })).config.prometheus.job).toBe("orders");
  await expect(initIn(files, { sample: `billing=${origin}/metrics` })).rejects.toThrow(
    'of the job "orders", and not of "billing"',
  );
});

test("each named job becomes a server, with its own sample, catalog and owner", async () => {
  const manifest = readFileSync(`${ROOT}/test/lab/order-desk.yaml`, "utf8");
  const { config, findings } = await initIn(
    { ...ALIKE, "orders/tools.yaml": manifest },
    { sample: ["billing=a.txt", "orders=b.txt"] },
  );
  expect(findings).toEqual([]);
  expect(config).toMatchObject({
    prometheus: { file: "prometheus.yml" },
    servers: {
      billing: { prometheus: { job: "billing" }, sample: "a.txt", page: { receiver: "billing" } },
      orders: { prometheus: { job: "orders" }, sample: "b.txt", page: { receiver: "orders" } },
    },
  });
  expect(config.servers.billing.server).toBeUndefined();
});

test("without samples, each server is assumed to have only the metrics of its own rules", async () => {
  const { config } = await initIn(repository("tool_calls_total", "tool_invocations_total"), {
    job: ["billing", "orders"],
  });
  expect(Object.values(config.servers).map(({ metrics }) => Object.keys(metrics))).toEqual([
    ["tool_calls_total"],
    ["tool_invocations_total"],
  ]);
});

test.each([
  [{ job: ["order"] }, 'Did you mean "orders"?'],
  [{ job: ["orders", "orders"] }, "twice"],
  [{ sample: ["orders=a.txt", "orders=b.txt"] }, "two samples"],
])("%j is refused", async (options, message) => {
  await expect(initIn(ALIKE, options)).rejects.toThrow(message);
});

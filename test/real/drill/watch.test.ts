import { afterEach, expect, test, vi } from "vitest";
import { externalLabels } from "../../../src/prometheus/api/prometheus.js";
import { parse } from "../../../src/prometheus/promql/parse.js";
import { AlertWatch } from "../../../src/real/drill/alert-watch.js";
import { losesLabel } from "../../../src/real/drill/label-loss.js";
import { alerting, mockStack } from "./mock-stack.js";
import { listening, until } from "./support.js";

afterEach(() => vi.restoreAllMocks());

test("a pause with no error is a gap, and a rule that stops midway was not evaluated", async () => {
  const rule = { ...alerting("Down", "up == 0"), interval: 1000 };
  const stack = await mockStack([rule]);
  const watch = new AlertWatch({ prometheus: { url: stack.urls.prometheus }, every: 5 });
  const start = Date.now();
  await watch.start();
  await until(() => watch.isEvaluated(rule, start));
  stack.isEvaluating = false;
  const asked = () => stack.requests.filter(({ line }) => line.endsWith("/rules")).length;
  const soFar = asked();
  await until(() => asked() > soFar + 1);
  vi.spyOn(Date, "now").mockReturnValue(Date.now() + 60_000);
  await watch.stop();
  expect(watch.isEvaluated(rule, start)).toBe(false);
  expect(watch.gaps.at(-1).why).toContain("stalled");
});

test("one lost connection is tried again, and no answer is not taken for no external labels", async () => {
  let losses = 1;
  const url = await listening((_, outgoing) =>
    losses-- > 0 ? outgoing.destroy() : outgoing.end('{"data":{"yaml":"global: { external_labels: { a: b } }"}}'),
  );
  expect(await externalLabels({ url })).toEqual({ a: "b" });
  losses = 2;
  await expect(externalLabels({ url })).rejects.toThrow("gave no answer");
});

test.each([
  ["rate(a[5m]) > 1", false],
  ["sum(a)", true],
  ["1 < sum by (server) (a)", false],
  ["sum without (server) (a)", true],
  ["topk(3, a)", false],
  ["histogram_quantile(0.9, sum by (le) (rate(a[5m])))", true],
  ["a / on (job) b", true],
  ["sum by (job) (a) * on (job) group_left (server) b", false],
  ["a * on (job) group_right () sum by (job) (b)", true],
  ["(a or vector(0)) / b", false],
  ["a unless on () sum(b)", false],
  ["a or sum(b)", true],
  ['absent(a{server="x"})', false],
  ['absent_over_time(a{job="x"}[5m])', true],
  ['label_replace(sum(a), "server", "x", "", "")', false],
])("%s can lose `server`: %s", (query, loses) => {
  expect(losesLabel(parse(query, 3), "server", () => false)).toBe(loses);
});

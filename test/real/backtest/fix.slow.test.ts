import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { firedrill, folderWith, ROOT } from "../../support/cli.js";
import { has, tool } from "../../support/needs.js";
import { DAY, HOUR, iso, MINUTE, SINCE, UNTIL } from "./shop.js";
import { fill, startPrometheus } from "./stores.js";

/** In the first week a report runs each night, and its calls take seven seconds. In the second, only on Tuesday. */
const isSlow = (time) => time % DAY < HOUR && (time < UNTIL || Math.floor((time - UNTIL) / DAY) === 1);

describe.skipIf(!has.tools)("fix, given a real Prometheus", () => {
  const store = mkdtempSync(join(tmpdir(), "firedrill-test-"));
  let prometheus: { url: string; stop(): void };
  beforeAll(async () => {
    writeFileSync(join(store, "prometheus.yml"), "global: {}");
    prometheus = await startPrometheus(tool("prometheus"), store);
    const buckets = ["0.1", "0.5", "1.0", "2.5", "5.0", "10.0", "+Inf"].map((le) => {
      let total = 0;
      const at = (time) => (total += isSlow(time) && Number(le) < 7 ? 0 : 100);
      return { labels: { __name__: "orders_tool_duration_seconds_bucket", job: "orders-mcp", tool: "search", le }, at };
    });
    await fill(prometheus.url, buckets, { from: SINCE - DAY, to: UNTIL + 7 * DAY, step: MINUTE });
  });
  afterAll(() => {
    prometheus?.stop();
    rmSync(store, { recursive: true, force: true, maxRetries: 5 });
  });

  async function fix(...args) {
    const cwd = folderWith();
    cpSync(join(ROOT, "examples/team"), cwd, { recursive: true });
    const config = readFileSync(join(cwd, "firedrill.yaml"), "utf8").replace(
      /^scenarios:[\s\S]*/m,
      "scenarios: [slow-calls]",
    );
    writeFileSync(join(cwd, "firedrill.yaml"), config);
    return await firedrill(["fix", "--json", "--prometheus", prometheus.url, ...args], { cwd });
  }

  test("it turns down an edit that would have told someone every night", async () => {
    const { code, json } = await fix("--until", iso(UNTIL));
    expect(json.notes).toContainEqual(
      expect.stringMatching(/^Tried, and turned down: in OrdersToolsSlow.* 7 more notifications/),
    );
    // A rule on `_sum`, which this history lacks, is no way round that.
    expect(json.notes).toContainEqual(
      expect.stringMatching(/^Tried, and turned down: add .* has no samples that the rules read/),
    );
    expect(json).toMatchObject({ changes: [], open: [{ scenario: "slow-calls" }] });
    expect(code).toBe(1);
  });

  test("it keeps one that would have done so once, and a short history leaves that unknown", async () => {
    const quiet = await fix("--until", iso(UNTIL + 7 * DAY), "--write");
    expect(quiet.json).toMatchObject({ status: "pass", changes: [{ closes: ["slow-calls"] }] });
    expect(quiet.json.notes).toContainEqual(
      expect.stringMatching(/^In 7d of history, 1 more notification, on Tue 17 Mar/),
    );
    const short = await fix("--until", iso(UNTIL + 12 * DAY), "--write");
    expect(short.json).toMatchObject({ status: "unknown", changes: [{ closes: ["slow-calls"] }] });
  });
});

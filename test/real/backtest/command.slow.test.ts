import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { firedrill, folderWith, ROOT } from "../../support/cli.js";
import { has } from "../../support/needs.js";
import { BEGINS, DAY, HOLE, HOUR, iso, MINUTE, OUTAGE, REMOVED, RENAMED, SINCE, startShop, UNTIL } from "./shop.js";
import { asQueryOnly, serve, startGateway } from "./stores.js";

const RATIO = {
  record: "job:errors:ratio",
  expr: 'sum by (job) (rate(calls_total{status="error"}[5m])) / sum by (job) (rate(calls_total[5m]))',
};
const page = (alert, expr, more = {}) => ({ alert, expr, labels: { severity: "page" }, ...more });
const ticket = (alert, expr, more = {}) => page(alert, expr, { labels: { severity: "ticket" }, ...more });
const errors = (threshold) => page("Errors", `job:errors:ratio > ${threshold}`, { for: "2m" });
const rulesFile = (rules) => JSON.stringify({ groups: [{ name: "shop", rules }] }, null, 1);
const INCIDENT = { name: "Tuesday's outage", from: iso(OUTAGE), within: "10m" };

function routes(url = "http://pager.invalid", more = {}, pager = {}) {
  return JSON.stringify({
    route: {
      receiver: "chat",
      group_by: ["alertname"],
      routes: [{ matchers: ["severity=page", "region=eu"], receiver: "pager", ...pager }],
    },
    receivers: ["chat", "pager"].map((name) => ({ name, webhook_configs: [{ url }] })),
    ...more,
  });
}

const team = (rules, config = {}, alertmanager = routes()) =>
  folderWith({
    "rules.yml": rulesFile(rules),
    "alertmanager.yml": alertmanager,
    "firedrill.yaml": JSON.stringify({ rules: "rules.yml", alertmanager: "alertmanager.yml", ...config }),
  });

describe.skipIf(!has.tools)("backtest, on a real Prometheus", () => {
  let shop: Awaited<ReturnType<typeof startShop>>;
  beforeAll(async () => {
    shop = await startShop();
  });
  afterAll(() => shop?.stop());

  const backtest = (cwd, args = [], { url = shop.url, ...options } = {}) =>
    firedrill(["backtest", "--prometheus", url, "--until", iso(UNTIL), ...args], { cwd, ...options });
  const reportOf = async (cwd, args = [], options = {}) => {
    const { code, json } = await backtest(cwd, ["--json", ...args], options);
    return { code, ...json };
  };
  const kinds = ({ unknown }) => unknown.map(({ kind, alerts = [] }) => [kind, ...alerts].join(" "));
  async function gateway(meddle?) {
    const started = await startGateway(shop.url, meddle);
    onTestFinished(started.stop);
    return started;
  }

  test("it counts each receiver's pages and tickets, on our recorded series and not the stored ones", async () => {
    const requests = [];
    const receiver = await serve((request, response) => response.end(String(requests.push(request))));
    onTestFinished(receiver.stop);
    const cwd = team(
      [
        ...[RATIO, errors(0.1), ticket("Backlog", "queue_depth > 10"), page("DiskFull", "disk_full == 1")],
        ...[page("Never", "up == 0"), page("Refused", 'rate(calls_total{status="refused"}[5m]) > 0')],
        page("BatchGone", 'absent(up{job="batch"})', { for: "10m" }),
      ],
      { backtest: { incidents: [INCIDENT], timezone: "Europe/Berlin" } },
      routes(receiver.url),
    );
    const report = await reportOf(cwd, ["--html", "report.html", "--markdown", "report.md"]);
    expect(report).toMatchObject({ code: 0, status: "pass", pages: 9, tickets: 6, unknown: [], since: iso(SINCE) });
    expect(report.summary).toBe("9 pages and 6 tickets in 7d. Tuesday's outage is caught.");
    expect(report.alerts).toContainEqual({
      ...{ name: "BatchGone", urgency: "page", firedAt: iso(REMOVED + 10 * MINUTE), resolvedAt: iso(REMOVED + HOUR) },
      labels: { alertname: "BatchGone", job: "batch", region: "eu", severity: "page" },
    });
    expect(report.notifications).toContainEqual(
      expect.objectContaining({
        receiver: "pager",
        alert: "BatchGone",
        status: "firing",
        at: iso(REMOVED + 10.5 * MINUTE),
      }),
    );
    const [pager] = report.receivers;
    expect(pager).toMatchObject({ name: "pager", pages: 9, atNight: 7, atWeekends: 3 });
    expect(pager.byHour[4]).toBe(7);
    expect(Object.fromEntries(report.rules.map(({ name, state, pages }) => [name, `${state} ${pages}`]))).toEqual({
      ...{ Errors: "fires 8", BatchGone: "fires 1", Backlog: "flaps 0" },
      // It was firing already, so the week didn't begin with a page.
      ...{ DiskFull: "fires 0", Never: "never 0", Refused: "never 0" },
    });
    expect(report.rules.find(({ name }) => name === "Refused").unmatched).toEqual(['calls_total{status="refused"}']);
    expect(readFileSync(join(cwd, "report.html"), "utf8").match(/class="dot page"/g)).toHaveLength(9);
    expect(readFileSync(join(cwd, "report.md"), "utf8")).toContain("| Backlog | 6 | 0 | 6 | 30m | flaps");
    expect(requests).toEqual([]);

    const { url } = await gateway(asQueryOnly);
    const byQueries = await reportOf(cwd, [], { url });
    const timesOf = ({ alerts }) => alerts.map(({ name, firedAt, resolvedAt }) => [name, firedAt, resolvedAt]);
    expect(timesOf(byQueries)).toEqual(timesOf(report));
    expect(byQueries.unknown).toEqual([]);
  });

  test("it compares with a git revision, and leaves the repository as it is", async () => {
    const cwd = team([RATIO, errors(0.1)], { backtest: { incidents: [INCIDENT], budget: { pages: 2, per: "3d" } } });
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd }).toString();
    for (const step of [
      ["init", "-q"],
      ["add", "."],
      ["commit", "-qm", "first"],
    ])
      git(...step);
    expect(await reportOf(cwd)).toMatchObject({ code: 1, budgets: [{ status: "fail" }] });

    writeFileSync(join(cwd, "rules.yml"), rulesFile([RATIO, errors(0.3)]));
    const { code, stdout } = await backtest(cwd, ["--against", "HEAD"]);
    expect(stdout).toMatch(/^✓ 1 page in 7d in place of 8; 0 tickets, as before. Tuesday's outage is still caught.\n/);
    expect(stdout).toMatch(/Paged at HEAD, and no longer\n.*\n {2}Mon 9 Mar 03:0\d +pager +Errors/);
    expect(code).toBe(0);
    expect(git("status", "--short")).toBe(" M rules.yml\n");

    // The stored series would still give the page, though nothing records it any more.
    writeFileSync(join(cwd, "rules.yml"), rulesFile([errors(0.1)]));
    const report = await reportOf(cwd, ["--against", "HEAD"]);
    expect([report.code, ...kinds(report)]).toEqual([3, "unrecorded Errors"]);
    expect(report.against.rules[0].file).toBe("HEAD:rules.yml");

    // A change that mends a blind rule passes.
    git("commit", "-qam", "blind");
    writeFileSync(join(cwd, "rules.yml"), rulesFile([RATIO, errors(0.3)]));
    const mended = await reportOf(cwd, ["--against", "HEAD"]);
    expect([mended.code, ...kinds(mended.against)]).toEqual([0, "unrecorded Errors"]);
    expect(await backtest(cwd, ["--against", "nowhere"])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/neither a config nor a revision/),
    });
  });

  test("an incident is caught only by a page in time that it caused", async () => {
    const incident = (name, from, more = {}) => ({ name, from: iso(from), within: "10m", ...more });
    const incidents = [
      incident("in time", OUTAGE, { receiver: "pager" }),
      incident("too tight", OUTAGE, { within: "1m", to: iso(OUTAGE + HOUR) }),
      incident("another server's", OUTAGE, { labels: { job: "batch" } }),
      incident("only a ticket", SINCE + 3 * DAY, { alert: "Backlog" }),
      incident("muted", REMOVED),
      incident("firing already", OUTAGE + 20 * MINUTE),
      incident("before the period", SINCE - 2 * DAY + 3 * HOUR),
      incident("beyond the retention", BEGINS - 5 * DAY),
    ];
    const weekend = {
      time_intervals: [
        {
          name: "weekend",
          time_intervals: [{ weekdays: ["saturday"], times: [{ start_time: "12:00", end_time: "24:00" }] }],
        },
      ],
    };
    const rules = [
      RATIO,
      errors(0.1),
      ticket("Backlog", "queue_depth > 10"),
      page("BatchGone", 'absent(up{job="batch"})'),
    ];
    const report = await reportOf(
      team(rules, { backtest: { incidents } }, routes(undefined, weekend, { mute_time_intervals: ["weekend"] })),
    );
    expect(report.incidents.map(({ status, message }) => `${status}: ${message}`)).toEqual([
      "pass: Errors reached pager after 2m30s",
      "fail: Errors reached pager after 2m30s, and 1m is allowed",
      "fail: No alert fired within 10m",
      "fail: Backlog fired after 0s, but no page reached anyone",
      "fail: BatchGone fired after 0s, but no page reached anyone",
      expect.stringMatching(/^unknown: Errors was firing already/),
      expect.stringMatching(/^pass: /),
      expect.stringMatching(/^unknown: The server has no samples/),
    ]);
    expect(report.alerts.find(({ name }) => name === "BatchGone").unheard).toBe("muted");
    expect(report.code).toBe(1);
  });

  test("a config with several servers is backtested whole, with each one's idea of a page", async () => {
    const servers = {
      batch: { target: { job: "batch" } },
      shop: { target: { job: "shop" }, page: { labels: { severity: "sev1" } } },
    };
    const rules = [
      RATIO,
      { ...errors(0.3), labels: { severity: "sev1" } },
      page("BatchGone", 'absent(up{job="batch"})'),
    ];
    expect(await reportOf(team(rules, { servers }))).toMatchObject({ code: 0, pages: 2 });
  });

  test("a hole is unknown until it is accepted, and no alert fires in it", async () => {
    const rules = [page("Gone", "absent(calls_total)"), page("Down", "up == 0")];
    const report = await reportOf(team(rules), ["--since", "9d", "--max-pages", "0"]);
    expect(report).toMatchObject({ code: 3, alerts: [], budgets: [{ status: "unknown" }] });
    expect(report.unknown).toMatchObject([{ kind: "hole", from: iso(HOLE - MINUTE), to: iso(HOLE + 2 * HOUR) }]);
    expect(report.rules.map(({ state }) => state)).toEqual(["unknown", "unknown"]);
    const accepted = await reportOf(team(rules, { backtest: { accept_holes: "2h1m" } }), ["--since", "9d"]);
    expect(accepted).toMatchObject({ code: 0, alerts: [] });
    const brief = await reportOf(team(rules), ["--since", "2m", "--until", iso(HOLE + 2 * MINUTE)]);
    expect([brief.code, ...kinds(brief)]).toEqual([3, "hole"]);
  });

  test("a short retention is unknown, and so is one that a long window outreaches", async () => {
    const config = { backtest: { accept_holes: "3h" } };
    const short = await reportOf(team([page("Gone", "absent(calls_total)")], config), ["--since", "30d"]);
    expect(short).toMatchObject({ code: 3, alerts: [], unknown: [{ kind: "hole", to: iso(BEGINS) }] });
    const long = (window) =>
      page(`Quiet${window}`, `increase(calls_total{status="ok"}[${window}]) < 0.9 * 100 * ${window} / 60`);
    const report = await reportOf(team([long("2d"), long("5d")], config), ["--max-pages", "0"]);
    expect([report.code, ...kinds(report)]).toEqual([3, "warm_up Quiet5d"]);
    expect(report.alerts).toMatchObject([{ name: "Quiet5d", doubtful: true }]);
  });

  test("what is missing, or can't be evaluated, is never quiet", async () => {
    const rules = [
      ...[
        page("Typo", "call_total > 0"),
        page("OtherJob", 'calls_total{job="shpo"} < 0'),
        page("Label", 'calls_total{code="500"} > 0'),
      ],
      ...[page("Young", "young > 0"), page("Excused", "panics_total > 0"), page("Pinned", "up @ 1000 == 0")],
      ...[page("Newer", "mad_over_time(queue_depth[5m]) > 1"), page("Clash", "up / on (job) calls_total")],
      ticket("Nameless", '{job="shop", status="error", alertname=""} < 0'),
    ];
    const report = await reportOf(team(rules, { absent: ["panics_total"] }));
    expect(kinds(report).sort()).toEqual([
      ...["failed Clash", "fixed_time Pinned", "late_series Young", "no_label Label"],
      ...["no_series OtherJob", "no_series Typo", "unevaluated Newer"],
    ]);
    expect(report.rules.filter(({ state }) => state === "never").map(({ name }) => name)).toEqual([
      "Excused",
      "Nameless",
    ]);
    expect(report.code).toBe(3);
  });

  test("a rule that loses its series is unknown from then, and one that merely had no case is quiet", async () => {
    const blind = {
      Renamed: ["old_lag > 1", "series_gap"],
      Paused: ["paused > 1", "series_gap"],
      OldLabel: ['waiting{queue="mail"} > 1', "series_gap"],
      NewLabel: ['waiting{topic="mail"} > 1', "late_series"],
      NoCaseYet: ['waiting{queue="post"} > 1 or old_lag{state="bad"} > 1', "series_gap"],
      OneJob: ["heap > 1", "series_gap"],
      OldJob: ['up{job="legacy"} == 0', "series_gap"],
      RecordedJob: ['job:errors:ratio{job="shpo"} > 1', "no_series"],
      RecordedLabel: ['job:errors:ratio{instance="shop-1"} > 1', "no_label"],
      IntoHole: ["queue_depth offset 2d > 99", "series_gap"],
      RecordedIntoHole: ["max_over_time(job:disk:max[5m:1m] offset 2d) > 1", "series_gap"],
      Ahead: ["queue_depth offset -1h > 99", "reads_ahead"],
      Silenced: ["queue_depth > 10 unless on () absent(nothing)", "no_series"],
    };
    const quiet = {
      Bridged: "(rate(new_lag[5m]) or rate(old_lag[5m])) > 1",
      Forgotten: 'sent_total{error="timeout"} > 1',
      Retired: 'heap{job=~"shop|legacy"} > 1',
      Daily: "min_over_time(backup_ok[25h]) == 0",
      RecordedNoCase: 'job:errors:ratio{job="batch"} > 1',
    };
    const rules = [
      ...[RATIO, { record: "job:disk:max", expr: "max by (job) (disk_full)" }],
      ...Object.entries(blind).map(([name, [expr]]) => page(name, expr)),
      ...Object.entries(quiet).map(([name, expr]) => page(name, expr)),
    ];
    const report = await reportOf(team(rules), ["--max-pages", "0"]);
    const found = report.unknown.flatMap(({ kind, alerts }) => alerts.map((name) => [name, kind]));
    expect(Object.fromEntries(found)).toEqual(
      Object.fromEntries(Object.entries(blind).map(([name, [, kind]]) => [name, kind])),
    );
    const spotOf = (name) => report.unknown.find(({ alerts }) => alerts.includes(name));
    expect(spotOf("Renamed")).toMatchObject({ from: iso(RENAMED + 4 * MINUTE), to: iso(UNTIL) });
    expect(spotOf("OneJob").message).toContain("of the job batch");
    expect(spotOf("IntoHole").to).toBe(iso(HOLE + 2 * DAY + 2 * HOUR));
    expect(report).toMatchObject({ code: 3, budgets: [{ status: "unknown" }] });
  });

  test("native histograms are unknown, and the other rules go on", async () => {
    const rules = [RATIO, errors(0.3), page("Slow", "histogram_quantile(0.9, rate(native_seconds[5m])) > 1")];
    const report = await reportOf(team(rules));
    expect([report.code, report.pages, ...kinds(report)]).toEqual([3, 1, "histograms Slow"]);
  });

  test.each([
    ["historySeries", 1, "too_many_series Errors"],
    ["historySamples", 100, "too_many_samples Errors"],
    ["historyBytes", 500, "unread Errors"],
    ["historyAlerts", 2, "too_many_alerts"],
  ])("past %s, the rest is unknown", async (limit, value, kind) => {
    // The bundled command has its own copy of the limits.
    const built = pathToFileURL(join(ROOT, "dist/src"));
    const lowered = `import { LIMITS } from "${built}/base/limits.js"; import { program } from "${built}/cli/program.js";
      LIMITS.${limit} = ${value}; await program.parseAsync();`;
    const main = join(folderWith({ "main.mjs": lowered }), "main.mjs");
    const report = await reportOf(team([RATIO, errors(0.1)]), ["--max-pages", "7"], { main });
    expect([report.code, report.budgets[0].status, ...kinds(report)]).toEqual([3, "unknown", kind]);
  });

  test("a server that answers 429 gets the pause that it asks for", async () => {
    const times = [];
    const busy = await gateway(({ path }, pass) =>
      path.endsWith("/read") && times.push(Date.now()) === 1
        ? { status: 429, headers: { "retry-after": "1" } }
        : pass(),
    );
    const report = await reportOf(team([page("Down", 'up{job="shop"} == 0')]), ["--since", "1h"], busy);
    expect(report).toMatchObject({ code: 0, notes: { 0: expect.stringContaining("by remote read,") } });
    expect(times.at(-1) - times[0]).toBeGreaterThan(950);
  });

  test("a partial answer and a refused read are unknown, and a query that is too large is halved", async () => {
    const cwd = team([RATIO, errors(0.1), page("Gone", "absent(queue_depth)")]);
    const isRange = ({ query: { query = "" } }, name) => query.includes(name) && query.endsWith("s]");
    const partial = await gateway(async (request, pass) => {
      const reply = await asQueryOnly(request, pass);
      if (isRange(request, "queue_depth")) return { status: 500, body: "the store at 10.1.2.3 is down" };
      return isRange(request, "calls_total")
        ? { ...reply, body: JSON.stringify({ ...JSON.parse(reply.body), warnings: ["10.1.2.3"] }) }
        : reply;
    });
    const report = await reportOf(cwd, ["--max-pages", "1"], partial);
    expect([report.code, ...kinds(report)]).toEqual([3, "partial Errors", "unread Gone"]);
    expect(new Set(report.alerts.map(({ name, doubtful }) => `${name} ${doubtful}`))).toEqual(new Set(["Errors true"]));
    expect(JSON.stringify(report)).not.toContain("10.1.2.3");
    expect(partial.requests.filter((request) => isRange(request, "queue_depth"))).toHaveLength(3);

    const strict = await gateway((request, pass) =>
      Number(/\[(\d+)s\]$/.exec(request.query.query)?.[1]) > 8 * 3600 ? { status: 422 } : asQueryOnly(request, pass),
    );
    expect(await reportOf(cwd, [], strict)).toMatchObject({ code: 0, alerts: { length: 8 } });
  });

  test("a stream that breaks off under status 200 is read again by queries", async () => {
    const broken = await gateway(async ({ path }, pass) => {
      const reply = await pass();
      return path.endsWith("/read")
        ? { ...reply, body: Buffer.concat([reply.body.subarray(0, -30), Buffer.alloc(30, "error")]) }
        : reply;
    });
    const report = await reportOf(team([RATIO, errors(0.1)]), [], broken);
    expect(report).toMatchObject({ code: 0, pages: 8, notes: { 0: expect.stringContaining("by queries") } });
  });

  test("it sends its token and its tenant, only reads, and shows no secret", async () => {
    const env = { TOKEN: "s3cr3t-t0ken-value", TENANT: "shop" };
    const { url, requests } = await gateway(({ headers }, pass) =>
      headers.authorization === `Bearer ${env.TOKEN}` && headers["x-scope-orgid"] === "shop"
        ? pass()
        : { status: 401, body: headers.authorization },
    );
    const prometheus = { url, token_env: "TOKEN", header_env: { "X-Scope-OrgID": "TENANT" } };
    const cwd = team([page("Probe <i>", "probe_success == 0")], { backtest: { prometheus } });
    const args = ["backtest", "--until", iso(UNTIL), "--json", "--html", "r.html", "--markdown", "r.md"];
    const { code, stdout, json } = await firedrill(args, { cwd, env });
    expect([code, json.pages, json.alerts[0].labels.job]).toEqual([0, 1, "shop"]);
    const [html, markdown] = ["r.html", "r.md"].map((file) => readFileSync(join(cwd, file), "utf8"));
    expect(stdout + html + markdown).not.toMatch(/s3cr3t|hunter2/);
    expect(html + markdown).not.toContain("<i>");
    expect(new Set(requests.filter(({ method }) => method !== "GET").map(({ path }) => path))).toEqual(
      new Set(["/api/v1/read"]),
    );

    const refused = await firedrill(args, { cwd, env: { ...env, TOKEN: "wr0ng-t0ken-value" } });
    expect([refused.code, ...kinds(refused.json)]).toEqual([3, "unreachable"]);
    expect(refused.stdout).not.toContain("wr0ng");
    // What the config gives for one address never goes to another.
    const other = await gateway();
    await backtest(cwd, [], { url: other.url, env });
    expect(other.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });

  test("it refuses a budget for a receiver that doesn't exist", async () => {
    const { code, stderr } = await backtest(
      team([errors(1)], { backtest: { budget: { pages: 1, receiver: "pagr" } } }),
    );
    expect(stderr).toMatch(/firedrill.yaml:1:\d+: there is no receiver "pagr"\n.*pager/);
    expect(code).toBe(2);
  });
});

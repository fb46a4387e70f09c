import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium as playwright } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { roughly } from "../../src/base/words.js";
import { htmlReport } from "../../src/report/html/page.js";
import { firedrill } from "../support/cli.js";
import { chromium, has } from "../support/needs.js";

const MARKUP = `<img src=x onerror=alert(1)></pre></table></style><!--"'&amp;`;
const FILES = {
  "firedrill.yaml":
    "rules: [rules.yml]\nalertmanager: routes.yml\npage: { receiver: oncall }\nticket: { receiver: chat }",
  "rules.yml": `groups:
  - name: mcp
    rules:
      - alert: Refused
        expr: |
          sum(rate(mcp_auth_failures_total[5m])) > 0.5
        for: 20m
        labels: { severity: page }
        annotations: { runbook_url: "https://wiki.example/?token=hunter2" }
`,
  "routes.yml": `route: { receiver: oncall }
receivers: [{ name: oncall, webhook_configs: [{ url: "http://127.0.0.1:9/hunter2" }] }, { name: chat }]`,
};

const NOVEL = `Run \`kubectl get pods\`, see https://wiki.example/${"x".repeat(300)}${" and so on".repeat(400)}`;
const rule = (alert, wait) => ({
  alert,
  expr: "sum(rate(mcp_auth_failures_total{a!=`x`}[5m])) > 0.5",
  for: wait,
  labels: { severity: "page" },
  annotations: { description: NOVEL },
});
const AGAIN = `Again${"AndAgain".repeat(20)}`;
const webhook_configs = [{ url: "http://127.0.0.1:9/" }];
/** Two owners, a double page, an inhibition, a muted route and a baseline that was better. */
const BUSY = {
  "busy.yaml": {
    rules: ["busy-rules.yml"],
    alertmanager: "busy-routes.yml",
    page: { receiver: { service: "sre", workflow: "agents" } },
    ticket: { receiver: "chat" },
    baseline: "baseline.yaml",
  },
  "busy-rules.yml": {
    groups: [
      {
        name: "mcp",
        rules: [rule("Refused", "2m"), rule(AGAIN, "4m"), rule("Stuck", "7m"), rule("Echo", "4m"), rule("Night", "4m")],
      },
    ],
  },
  "busy-routes.yml": {
    route: {
      receiver: "sre",
      group_by: ["alertname"],
      routes: [
        { matchers: ["alertname=Stuck"], receiver: "agents" },
        { matchers: ["alertname=Night"], receiver: "chat", mute_time_intervals: ["all-week"] },
      ],
    },
    time_intervals: [{ name: "all-week", time_intervals: [{ weekdays: ["sunday:saturday"] }] }],
    inhibit_rules: [{ source_matchers: ["alertname=Refused"], target_matchers: ["alertname=Echo"] }],
    receivers: [
      {
        name: "sre",
        pagerduty_configs: [{ routing_key: "k3y-0", description: "{{ .CommonAnnotations.description }}" }],
      },
      { name: "agents", webhook_configs },
      { name: "chat", webhook_configs },
    ],
  },
  "both.yaml": {
    protocols: ["2025-11-25"],
    faults: [{ fault: "token-expired", at: "5m" }],
    expect: [{ page: "service" }, { page: "workflow", within: "14m" }],
  },
  "baseline.yaml": { detection: { "rate-limited": { "page service": "4m" } } },
};

let folder = "";
const pathOf = (name) => join(folder, `${name}.html`);
const runs = {};

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "firedrill-test-"));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(folder, name), text);
  for (const [name, value] of Object.entries(BUSY)) writeFileSync(join(folder, name), JSON.stringify(value, null, 1));
  const busy = "run both.yaml rate-limited expired-credentials healthy --config busy.yaml --html busy.html --json";
  [runs.busy, runs.failing, runs.passing] = await Promise.all([
    firedrill(busy.split(" "), { cwd: folder }),
    firedrill(["run", "healthy", "expired-credentials", "--html", pathOf("failing"), "--json"], { cwd: folder }),
    firedrill(["run", "expired-credentials", "monitor-dies", "--html", pathOf("passing")]),
  ]);
  return () => rmSync(folder, { recursive: true });
});

it("changes neither the exit code nor the JSON, and quotes no secret", () => {
  expect([runs.failing.code, runs.passing.code]).toEqual([1, 0]);
  expect(runs.failing.json.scenarios.filter((result) => "chart" in result)).toEqual([]);
  expect(readFileSync(pathOf("failing"), "utf8")).not.toContain("hunter2");
});

it("takes a few kilobytes for each scenario", () => {
  const { json } = runs.failing;
  const empty = htmlReport({ ...json, scenarios: [] }).length;
  expect((readFileSync(pathOf("passing")).length - empty) / 2).toBeLessThan(7000);
});

describe.skipIf(!has.browser)("in Chromium", { timeout: 60_000 }, () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await playwright.launch({ executablePath: chromium, args: ["--host-resolver-rules=MAP * ~NOTFOUND"] });
  }, 60_000);
  afterAll(() => browser?.close());

  /** Each test also shows that the page asks for nothing but itself, and that the browser has no complaint. */
  async function visit(name, { hash = "", ...options } = {}) {
    const page = await browser.newPage({ offline: true, viewport: { width: 1280, height: 800 }, ...options });
    const url = pathToFileURL(pathOf(name)).href;
    const events = [];
    page.on("request", (request) => events.push(request.url()));
    page.on("console", (message) => events.push(message.text()));
    page.on("pageerror", (error) => events.push(error.message));
    await page.goto(url + hash);
    onTestFinished(async () => {
      await page.close();
      expect(events).toEqual([url]);
    });
    return page;
  }
  const openAll = (page) =>
    page.$$eval("details", (all) => all.map((details) => details.toggleAttribute("open", true)));
  const toggle = (page, name) => page.locator("tbody summary", { hasText: name }).click();
  const names = (page) => page.locator("tbody:visible summary").allInnerTexts();
  const opened = (page) => page.locator("tbody:has(.timeline:visible) summary").allInnerTexts();
  const lane = (page, name) => page.locator(".lane:visible", { has: page.getByText(name, { exact: true }) }).first();

  it("has the verdict, and the coverage table with the worst first", async () => {
    const page = await visit("failing");
    expect(await page.getByRole("heading", { level: 1 }).innerText()).toBe("1 of 2 scenarios failed");
    expect(await page.getByRole("rowheader").allInnerTexts()).toEqual(["expired-credentials", "healthy"]);
    expect(await page.locator(".gist").innerText()).toMatch(/^Refused fired late/);
    expect(await page.locator(".timeline:visible").count()).toBe(0);
  });

  it("opens and closes a scenario by keyboard", async () => {
    const page = await visit("passing");
    await page.getByRole("button", { name: "Result" }).focus();
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    const second = await page.getByRole("rowheader").nth(1).innerText();
    expect(await page.locator(".timeline:visible").getAttribute("aria-label")).toBe(`Timeline of ${second}`);
    expect(await page.$eval(":focus", (element) => getComputedStyle(element).outlineStyle)).toBe("solid");
    await page.keyboard.press("Space");
    expect(await page.locator(".timeline:visible").count()).toBe(0);
  });

  it.each([1280, 360])("draws each event where the JSON has it, %i pixels wide", async (width) => {
    const page = await visit("failing", { viewport: { width, height: 800 } });
    await toggle(page, "expired-credentials");
    const result = runs.failing.json.scenarios.find(({ name }) => name === "expired-credentials");
    const [{ pendingAt, firedAt, resolvedAt }] = result.alerts;
    const track = await page.locator(".over:visible").boundingBox();
    const expectAt = async (locator, share, seconds, within = 20) => {
      const { x, width } = await locator.first().boundingBox();
      expect(Math.abs(((x + share * width - track.x) / track.width) * result.duration - seconds)).toBeLessThan(within);
    };
    await expectAt(lane(page, "token-expired").locator("i"), 0, result.onset);
    await expectAt(lane(page, "token-expired").locator("i"), 1, result.lifted);
    await expectAt(lane(page, "synthetic_ok").locator(".down"), 0, result.onset + 60);
    await expectAt(lane(page, "Refused").locator(".pending"), 0, pendingAt);
    await expectAt(lane(page, "Refused").locator(".firing"), 0, firedAt);
    await expectAt(lane(page, "Refused").locator(".firing"), 1, resolvedAt);
    await expectAt(lane(page, "oncall").locator(".notified"), 0.5, result.notifications[0].at);
    await expectAt(page.locator(".deadline:visible"), 0, result.onset + 900);
    expect(await lane(page, "live").locator(".down").count()).toBe(0);

    // The line crosses its threshold as the alert turns pending.
    const crossing = await page.$eval(".fail .plot svg", (svg) => {
      const [limit, value] = svg.children;
      const points = Array.from({ length: value.getTotalLength() }, (_, i) => value.getPointAtLength(i));
      return points.find(({ y }) => y < limit.getPointAtLength(0).y).x / svg.viewBox.baseVal.width;
    });
    expect(Math.abs(crossing * result.duration - pendingAt)).toBeLessThan(result.duration / 100);
    await openAll(page);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  });

  describe.each([
    [1280, true],
    [1280, false],
    [360, true],
    [360, false],
  ])("%i pixels wide, scripts %s", (width, javaScriptEnabled) => {
    const options = { viewport: { width, height: 500 }, javaScriptEnabled };

    it("opens the scenario that the address names, in view and under no header", async () => {
      const page = await visit("busy", { ...options, hash: "#scenario-both" });
      expect(await opened(page)).toEqual(["both"]);
      const top = await page.$eval("#scenario-both summary", (summary) => {
        const { x, y } = summary.getBoundingClientRect();
        return y < 100 && document.elementFromPoint(x + 20, y + 2).textContent;
      });
      expect(top).toBe("both");
      await page.getByRole("link", { name: "Back to the table" }).click();
      await expect.poll(() => opened(page)).toEqual([]);
    });

    it("leads from a gap to its scenario, and Back closes that again", async () => {
      const page = await visit("busy", options);
      await page.locator("#new").getByRole("link", { name: "rate-limited" }).click();
      await expect.poll(() => opened(page)).toEqual(["rate-limited"]);
      await page.goBack();
      await expect.poll(() => opened(page)).toEqual([]);
      await toggle(page, "healthy");
      expect(await opened(page)).toEqual(["healthy"]);
      expect(await page.getByRole("searchbox").count()).toBe(Number(javaScriptEnabled));
    });

    it("pairs each owner with its receiver and time, hides no mark, and keeps long text in bounds", async () => {
      const page = await visit("busy", { ...options, hash: "#scenario-both" });
      const { expectations, notifications } = runs.busy.json.scenarios.find(({ name }) => name === "both");
      const owners = await page.locator("#scenario-both .owner").allInnerTexts();
      const said = expectations.map(
        ({ expected, receiver, after }) => new RegExp(`${expected}\\s+${receiver}\\s+${roughly(after * 1000)}`),
      );
      expect(owners).toEqual(said.map((words) => expect.stringMatching(words)));
      const seen = await page.$$eval("#scenario-both .dot", (dots) =>
        dots.map((dot) => {
          dot.scrollIntoView({ block: "center" });
          const { x, y, width } = dot.getBoundingClientRect();
          return document.elementFromPoint(x + width / 2, y + width / 2) === dot;
        }),
      );
      expect(seen).toEqual(notifications.map(() => true));
      const message = page.locator("#scenario-both .message pre").first();
      expect(await message.innerText()).toContain("Run `kubectl get pods`, see");
      expect((await message.boundingBox()).height).toBeLessThan(300);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    });
  });

  it("gives an opened row an address, and Back returns to the table", async () => {
    const page = await visit("busy");
    await toggle(page, "both");
    expect(page.url()).toMatch(/#scenario-both$/);
    await page.goBack();
    await expect.poll(() => opened(page)).toEqual([]);
    await page.goForward();
    await expect.poll(() => opened(page)).toEqual(["both"]);
  });

  it.each([1280, 360])("searches and sorts the table, %i pixels wide", async (width) => {
    const page = await visit("busy", { viewport: { width, height: 800 } });
    const sortedBy = (name) =>
      page
        .getByRole("button", { name })
        .click()
        .then(() => names(page));
    const byHarm = await names(page);
    expect(await sortedBy("Scenario")).toEqual(["both", "expired-credentials", "healthy", "rate-limited"]);
    // By number, so 10m is after 5m, and with no time last either way.
    expect((await sortedBy("After")).slice(0, 2)).toEqual(["expired-credentials", "both"]);
    expect((await sortedBy("After")).slice(0, 2)).toEqual(["both", "expired-credentials"]);
    expect(await sortedBy("Result")).toEqual(byHarm);
    await page.getByRole("searchbox").fill("STUCK workflow");
    expect([await names(page), await page.getByRole("status").innerText()]).toEqual([["both"], "1 of 4 shown"]);
    await page.locator("#new a").click();
    await expect.poll(() => opened(page)).toEqual(["rate-limited"]);
  });

  it("marks a regression, with what it used to do, and counts as the JSON does", async () => {
    const page = await visit("busy");
    expect(await page.locator(".regression").innerText()).toMatch(
      /rate-limited.*regression.*Before: page service in 4m/s,
    );
    const { scenarios } = runs.busy.json;
    const failed = scenarios.filter(({ status }) => status === "fail");
    const count = new Set(failed.map(({ name }) => name)).size;
    expect(await page.locator("tbody.fail").count()).toBe(count);
    expect(await page.locator("header").innerText()).toMatch(
      new RegExp(
        `${count} of 4 scenarios failed.*${scenarios.length} runs of 4 scenarios: ${failed.length} failed`,
        "s",
      ),
    );
  });

  it("shows what held an alert back, and which alert each notification carried", async () => {
    const page = await visit("busy", { hash: "#scenario-both" });
    for (const [alert, words] of [
      ["Echo", "inhibited by Refused"],
      ["Night", "muted by all-week, for chat"],
    ]) {
      const [firing, held] = [lane(page, alert).locator(".firing"), lane(page, words).locator(".held")];
      expect(await held.getAttribute("style")).toBe(await firing.getAttribute("style"));
    }
    expect(await page.locator(".held:visible").count()).toBe(2);
    const sent = await page.locator(".sent:visible").allInnerTexts();
    expect(sent.map((text) => text.split(/\s+/).slice(0, 3).join(" "))).toEqual([
      "sre Refused notified",
      `sre ${AGAIN} notified`,
      "agents Stuck notified",
    ]);
  });

  it("shows a patch that can be copied whole, on a phone too", async () => {
    const patch = `--- a/rules.yml\n+++ b/rules.yml\n@@ -7,2 +7,2 @@\n-  for: 20m\n+  for: 5m\n   # ${"long ".repeat(60)}\n`;
    const changes = [{ file: "rules.yml", summary: "Shorten `for`", patch, closes: ["expired-credentials"], told: [] }];
    writeFileSync(pathOf("patched"), htmlReport({ ...runs.failing.json, changes }));
    const page = await visit("patched", { viewport: { width: 360, height: 800 }, javaScriptEnabled: false });
    expect(await page.locator(".patch pre").innerText()).toBe(patch);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });

  it("shows a failure's explanation beside the rule's text, with the part at fault marked", async () => {
    const page = await visit("failing");
    await openAll(page);
    const [words, rule] = [page.locator(".fail .why h3").first(), page.locator(".fail .why figure").first()];
    expect(await rule.innerText()).toMatch(/rules\.yml\s+- alert: Refused\s+expr: \|\s+sum\(.* > 0\.5\s+for: 20m/);
    expect(await rule.locator("[data-line='7'] mark").innerText()).toBe("for");
    const [left, right] = [await words.boundingBox(), await rule.boundingBox()];
    expect([right.x >= left.x + left.width, right.y]).toEqual([true, left.y]);
  });

  it("draws no healthy status while the monitor is dead", async () => {
    const page = await visit("passing");
    await toggle(page, "monitor-dies");
    const widths = await lane(page, "live")
      .locator(".up")
      .evaluateAll((bars) => bars.map(({ style }) => style.width));
    expect(widths.reduce((sum, width) => sum + Number.parseFloat(width), 0)).toBeLessThan(80);
  });

  it.each(["light", "dark"])("has readable text in %s", async (colorScheme) => {
    const page = await visit("busy", { colorScheme });
    await openAll(page);
    const { ground, faint } = await page.evaluate(() => {
      const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
      const luminance = (colours) => {
        for (const colour of colours) {
          canvas.fillStyle = colour;
          canvas.fillRect(0, 0, 1, 1);
        }
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((x) => ((x / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
      };
      const grounds = (element) =>
        element ? [...grounds(element.parentElement), getComputedStyle(element).backgroundColor] : [];
      const texts = [...document.body.querySelectorAll("*")].filter(
        (element) => element.firstChild?.nodeType === 3 && getComputedStyle(element).fontSize !== "0px",
      );
      const isFaint = (element) => {
        const ratio = luminance(grounds(element)) / luminance([getComputedStyle(element).color]);
        return Math.max(ratio, 1 / ratio) < 4.5;
      };
      return { ground: luminance(grounds(document.body)), faint: texts.filter(isFaint).map((one) => one.outerHTML) };
    });
    expect([ground > 0.5, faint]).toEqual([colorScheme === "light", []]);
  });

  it("keeps markup in a rule, a route or a scenario as text", async () => {
    const quoted = JSON.stringify(MARKUP);
    const files = {
      "odd.yaml": `rules: [odd-rules.yml]\nalertmanager: odd-routes.yml\npage: { receiver: ${quoted} }`,
      "odd-rules.yml": FILES["rules.yml"].replace("Refused", quoted).replace("[5m]", `{a!=${quoted}}[5m]`),
      "odd-routes.yml": FILES["routes.yml"].replaceAll("oncall", quoted),
      "odd-scenario.yaml": `about: ${quoted}\nfaults: [{ fault: token-expired, at: 5m }]\nexpect: [{ page: service }]`,
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    await firedrill(["run", "odd-scenario.yaml", "--config", "odd.yaml", "--html", "odd.html"], { cwd: folder });
    const page = await visit("odd");
    await openAll(page);
    for (const part of [".about", ".why h3", "figure pre", ".query", ".lane.strong:has(.firing)", ".lane:has(.dot)"])
      expect(await page.locator(part).first().innerText()).toContain("<img src=x onerror=alert(1)></pre>");
    expect(await page.locator("img, main script").count()).toBe(0);
  });

  it("draws a result with no series, and keeps a server's words as text", async () => {
    const { json } = runs.failing;
    const said = ({ expectations, ...result }) => ({
      ...result,
      name: MARKUP,
      protocol: MARKUP,
      expectations: expectations.map((one) => ({ ...one, message: `\`${MARKUP}\` ${MARKUP}` })),
    });
    const scenarios = json.scenarios.filter(({ status }) => status === "fail").map(said);
    const findings = [{ file: MARKUP, line: 1, source: MARKUP, message: MARKUP, next: MARKUP }];
    const changes = [{ file: MARKUP, summary: MARKUP, patch: `+${MARKUP}`, closes: [MARKUP], told: [] }];
    writeFileSync(pathOf("bare"), htmlReport({ ...json, scenarios, findings, changes, notes: [MARKUP] }));
    const page = await visit("bare");
    await page.locator("#changes a").click();
    await expect.poll(() => opened(page)).toEqual([MARKUP]);
    await openAll(page);
    expect(await page.getByRole("rowheader").innerText()).toBe(MARKUP);
    expect(await page.locator(".timeline").getAttribute("aria-label")).toBe(`Timeline of ${MARKUP}`);
    for (const part of [".fault", ".pending", ".firing", ".notified", ".deadline"])
      expect(await page.locator(`.timeline ${part}`).count(), part).toBe(1);
    expect(await page.locator("img, main script").count()).toBe(0);
  });
});

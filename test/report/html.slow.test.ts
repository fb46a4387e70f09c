import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium as playwright } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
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

let folder = "";
const pathOf = (name) => join(folder, `${name}.html`);
const runs = {};

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "firedrill-test-"));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(folder, name), text);
  [runs.failing, runs.passing] = await Promise.all([
    firedrill(["run", "healthy", "expired-credentials", "--html", pathOf("failing"), "--json"], { cwd: folder }),
    firedrill(["run", "expired-credentials", "monitor-dies", "--html", pathOf("passing")]),
  ]);
  return () => rmSync(folder, { recursive: true });
}, 120_000);

it("changes neither the exit code nor the JSON, and quotes no secret", () => {
  expect([runs.failing.code, runs.passing.code]).toEqual([1, 0]);
  expect(runs.failing.json.scenarios.filter((result) => "chart" in result)).toEqual([]);
  expect(readFileSync(pathOf("failing"), "utf8")).not.toContain("hunter2");
});

it("takes a few kilobytes for each scenario", () => {
  const { json } = runs.failing;
  const empty = htmlReport({ ...json, scenarios: [] }).length;
  expect((readFileSync(pathOf("passing")).length - empty) / 2).toBeLessThan(6000);
});

describe.skipIf(!has.browser)("in Chromium", { timeout: 60_000 }, () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await playwright.launch({ executablePath: chromium, args: ["--host-resolver-rules=MAP * ~NOTFOUND"] });
  }, 60_000);
  afterAll(() => browser?.close());

  /** Each test also shows that the page asks for nothing but itself, and that the browser has no complaint. */
  async function visit(name, options = {}) {
    const page = await browser.newPage({ offline: true, viewport: { width: 1280, height: 800 }, ...options });
    const url = pathToFileURL(pathOf(name)).href;
    const events = [];
    page.on("request", (request) => events.push(request.url()));
    page.on("console", (message) => events.push(message.text()));
    await page.goto(url);
    onTestFinished(async () => {
      await page.close();
      expect(events).toEqual([url]);
    });
    return page;
  }
  const openAll = (page) =>
    page.$$eval("details", (all) => all.map((details) => details.toggleAttribute("open", true)));
  const lane = (page, name) => page.locator(".lane:visible", { has: page.getByText(name, { exact: true }) }).first();

  it("opens on the coverage table, the worst first", async () => {
    const page = await visit("failing");
    expect(await page.getByRole("heading", { level: 1 }).innerText()).toBe("1 of 2 scenarios failed");
    expect(await page.getByRole("rowheader").allInnerTexts()).toEqual(["expired-credentials", "healthy"]);
    expect(await page.locator(".gist").innerText()).toMatch(/^Refused fired late/);
    expect(await page.locator(".timeline:visible").count()).toBe(0);
  });

  it("opens and closes a scenario by keyboard", async () => {
    const page = await visit("passing");
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    const second = await page.getByRole("rowheader").nth(1).innerText();
    expect(await page.locator(".timeline:visible").getAttribute("aria-label")).toBe(`Timeline of ${second}`);
    expect(await page.$eval(":focus", (element) => getComputedStyle(element).outlineStyle)).toBe("solid");
    await page.keyboard.press("Space");
    expect(await page.locator(".timeline:visible").count()).toBe(0);
  });

  it.each([1280, 360])("draws each event where the JSON has it, %i pixels wide", async (width) => {
    const page = await visit("failing", { viewport: { width, height: 800 } });
    await page.getByText("expired-credentials", { exact: true }).click();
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
    await page.getByText("monitor-dies", { exact: true }).click();
    const widths = await lane(page, "live")
      .locator(".up")
      .evaluateAll((bars) => bars.map(({ style }) => style.width));
    expect(widths.reduce((sum, width) => sum + Number.parseFloat(width), 0)).toBeLessThan(80);
  });

  it.each(["light", "dark"])("has readable text in %s", async (colorScheme) => {
    const page = await visit("failing", { colorScheme });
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
    expect(await page.locator("img, script").count()).toBe(0);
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
    writeFileSync(pathOf("bare"), htmlReport({ ...json, scenarios, findings, notes: [MARKUP] }));
    const page = await visit("bare");
    await openAll(page);
    expect(await page.getByRole("rowheader").innerText()).toBe(MARKUP);
    expect(await page.locator(".timeline").getAttribute("aria-label")).toBe(`Timeline of ${MARKUP}`);
    for (const part of [".fault", ".pending", ".firing", ".notified", ".deadline"])
      expect(await page.locator(`.timeline ${part}`).count(), part).toBe(1);
    expect(await page.locator("img, script").count()).toBe(0);
  });
});

// One page that holds all that it needs. It has no script: the browser's own disclosure opens each row.

import { counted } from "../../base/counted.js";
import { listed } from "../../base/words.js";
import { effectiveStatus } from "../../check/result/baseline.js";
import { groupBy } from "../../prometheus/promql/memo.js";
import { byScenario, COLUMNS, type CoverageRow, coverageCells, coverageRows, tally } from "../coverage.js";
import { headlineOf, locatedMessage, unmetInOrder } from "../failures.js";
import { type ShownMessage, shownMessages } from "../messages.js";
import type { Report, ScenarioResult } from "../result.js";
import { closedGaps, coverageLine, ruleLines } from "../summary.js";
import { excerpt, explanation, prose, remark } from "./explanation.js";
import { type Content, html, type Markup } from "./markup.js";
import { STYLE } from "./style.js";
import { timeline } from "./timeline.js";

const MARKS = { pass: "✓", fail: "✗", unknown: "?", known: "~" };

export function htmlReport(report: Report): string {
  const { scenarios, findings, status } = report;
  const rows = coverageRows(scenarios);
  const runs = byScenario(scenarios);
  const shares = [...groupBy(rows, ({ standing }) => standing)].map(
    ([standing, { length }]) => html`<i class="${standing}" style="flex:${length}"></i>`,
  );
  const page = html`
    <!doctype html><html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
    <meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
    <title>${MARKS[status]} ${verdictOf(rows)} · mcp-firedrill</title>${STYLE}</head><body>
    <header>
      <p class="brand">mcp-firedrill</p>
      <h1 class="${status}">${verdictOf(rows)}</h1>
      <p>${[...coverageLine(rows), tally(scenarios)].join(". ")}. ${closedGaps(rows)}
        ${findings.length > 0 && html` <a href="#findings">${counted(findings.length, "finding")}</a> before any ran.`}</p>
      <div class="shares" aria-hidden="true">${shares}</div>
    </header>
    <main>
      <table>
        <caption>Who was told of each fault, and how soon. Open a scenario for its timeline.</caption>
        <thead><tr>${COLUMNS.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
        ${rows.map((row) => scenario(row, runs.get(row.name)!))}
      </table>
      ${findings.length > 0 && html`<h2 id="findings">Findings</h2>`}
      ${findings.map((finding) => html`<div class="why"><div>${remark(finding)}</div><div>${excerpt(finding)}</div></div>`)}
      <h2>What this rests on</h2>
      <ul class="notes">${[...ruleLines(report, 60), ...report.notes].map((line) => html`<li>${prose(line)}</li>`)}</ul>
    </main></body></html>`;
  return `${page.source}\n`;
}

function verdictOf(rows: CoverageRow[]): string {
  const count = (standing: string): number => rows.filter((row) => row.standing === standing).length;
  const of = `of ${counted(rows.length, "scenario")}`;
  if (count("fail") > 0) return `${count("fail")} ${of} failed`;
  if (count("unknown") > 0) return `${count("unknown")} ${of} could not be decided`;
  return `${count("pass")} ${of} passed${count("known") > 0 ? `, with ${counted(count("known"), "known gap")}` : ""}`;
}

function scenario(row: CoverageRow, runs: ScenarioResult[]): Markup {
  const [name, expects, told, after, by, outcome] = coverageCells(row);
  const { standing, result } = row;
  const gist = standing !== "pass" && (result.baseline ?? unmetInOrder(result)[0])?.message;
  // Protocol versions that came to the same thing share the timeline of the worst.
  const alike = groupBy([result, ...runs.filter((run) => run !== result)], (run) =>
    JSON.stringify([effectiveStatus(run), run.expectations.map(({ status, cause }) => [status, cause])]),
  );
  return html`
    <tbody class="${standing}" id="scenario-${name}">
      <tr>
        <th scope="row"><details><summary>${name}</summary></details></th>
        <td>${expects}</td><td>${told}</td><td>${after}${timeUsed(row)}</td><td>${by}</td>
        <td><span class="badge">${MARKS[standing]} ${outcome}</span></td>
      </tr>
      ${gist && html`<tr class="gist"><td colspan="6">${prose(gist)}</td></tr>`}
      <tr class="more"><td colspan="6"><p class="about">${prose(result.about)}</p>${[...alike.values()].map(account)}</td></tr>
    </tbody>`;
}

/** How much of the time allowed went by before anyone was told. */
function timeUsed({ after, result }: CoverageRow): Content {
  const { told } = result.expectations.find((expectation) => expectation.told && expectation.after === after) ?? {};
  if (after === undefined || !told) return undefined;
  const percent = Math.round((100 * after) / told.within);
  return html`<i class="used" style="--used:${percent}%" title="${percent}% of the time allowed"></i>`;
}

function account(alike: ScenarioResult[]): Markup {
  const [result] = alike as [ScenarioResult];
  const { baseline, period, beside, replay, expectations } = result;
  const isPass = result.status === "pass" && effectiveStatus(result) === "pass";
  const others = alike.slice(1).map(({ protocol }) => protocol);
  const context = [
    `Protocol ${result.protocol}${others.length > 0 ? `, and likewise ${listed(others)}` : ""}`,
    period,
    beside && `Beside a second server, in ${beside}`,
  ];
  const met = expectations.filter(({ status }) => status === "pass" || status === "untested");
  return html`
    <article class="${effectiveStatus(result)}">
      <p class="context">${!isPass && html`<b>${headlineOf(result)}</b>`}${context.filter(Boolean).join(" · ")}</p>
      ${explanation(result)}
      ${result.duration > 0 && timeline(result)}
      ${shownMessages(result).map(message)}
      <ul class="met">${met.map(({ status, expected, message }) => html`<li class="${status}"><b>${expected}</b> ${prose(message)}</li>`)}</ul>
      ${baseline && html`<p><b>Baseline:</b> ${locatedMessage({ ...baseline.place, message: baseline.message })}</p>`}
      ${replay && html`<p class="replay"><b>Replay</b> <code>${replay}</code></p>`}
    </article>`;
}

function message({ heading, fields }: ShownMessage): Markup {
  const entries = fields.map(([name, text]) => html`<dt>${name}</dt><dd><pre>${text}</pre></dd>`);
  return html`<figure class="message"><figcaption>${heading}</figcaption><dl>${entries}</dl></figure>`;
}

// One page that holds all that it needs. It reads without its script: the browser's own disclosure opens each row.

import { groupBy } from "../../base/memo.js";
import { listed } from "../../base/words.js";
import { effectiveStatus } from "../../check/result/baseline.js";
import { COLUMNS, type CoverageRow, coverageCells, coverageRows, type Telling, tally, timeOf } from "../coverage.js";
import { digestOf, MARKS } from "../digest.js";
import { headlineOf, locatedMessage, unmetInOrder, uptimeNote } from "../failures.js";
import { type ShownMessage, shownMessages } from "../messages.js";
import type { Report, ScenarioResult } from "../result.js";
import { closedGaps, coverageLine, ruleLines, verdictOf } from "../summary.js";
import { clipped } from "../text.js";
import { addressOf, section } from "./digest.js";
import { explanation, prose } from "./explanation.js";
import { type Content, html, type Markup } from "./markup.js";
import { SCRIPT, SCRIPT_HASH } from "./script.js";
import { timeline } from "./timeline.js";
import { wholePage } from "./whole-page.js";

const LONGEST_GIST = 240;

export function htmlReport(report: Report): string {
  const { scenarios, status } = report;
  const rows = coverageRows(scenarios);
  const sections = digestOf(report);
  const shares = [...groupBy(rows, ({ standing }) => standing)].map(
    ([standing, { length }]) => html`<i class="${standing}" style="flex:${length}"></i>`,
  );
  const links = sections.map(({ kind, title }) => html`<a href="#${kind}">${title.split(/[:,]/)[0]}</a>`);
  const body = html`
    <header>
      <p class="brand">mcp-firedrill</p>
      <h1 class="${status}">${verdictOf(rows)}</h1>
      <p>${[...coverageLine(rows), tally(scenarios)].join(". ")}. ${closedGaps(rows)}</p>
      <div class="shares" aria-hidden="true">${shares}</div>
      ${links.length > 0 && html`<nav>${links}<a href="#table">Every scenario</a></nav>`}
    </header>
    <main>
      ${sections.map(section)}
      <h2 id="table">Every scenario</h2>
      <p class="search"><input id="search" type="search" aria-label="Search the scenarios" placeholder="Scenario, receiver, alert or result"><output></output></p>
      <table>
        <caption>Who was told of each fault, and how soon. Open a scenario for its timeline.</caption>
        <thead><tr>${COLUMNS.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
        ${rows.map(scenario)}
      </table>
      <h2>What this rests on</h2>
      <ul class="notes">${[...report.notes, ...ruleLines(report, 60)].map((line) => html`<li>${prose(line)}</li>`)}</ul>
    </main>${SCRIPT}`;
  return wholePage(`${MARKS[status]} ${verdictOf(rows)}`, body, { scriptHash: SCRIPT_HASH });
}

/** `rank` is its place in the order of harm. */
function scenario(row: CoverageRow, rank: number): Markup {
  const { name, standing, result, runs, tellings } = row;
  const gist = standing !== "pass" && (result.baseline ?? unmetInOrder(result)[0])?.message;
  const before = result.regression && html`<b>Before:</b> ${result.regression.message}. <b>Now:</b> `;
  // Protocol versions that came to the same thing share the timeline of the worst.
  const alike = groupBy([result, ...runs.filter((run) => run !== result)], (run) =>
    JSON.stringify([effectiveStatus(run), run.expectations.map(({ status, cause }) => [status, cause])]),
  );
  const lines = coverageCells(row).map(
    ([, expects, told, after, by, outcome], i) => html`
      <tr class="owner">
        ${i === 0 ? html`<th scope="row"><details><summary>${name}</summary></details></th>` : html`<td></td>`}
        <td>${expects}</td><td>${told}</td><td data-key="${timeOf(row)}">${after}${timeUsed(tellings[i]!)}</td><td>${by}</td>
        <td data-key="${rank}">${outcome && html`<span class="badge">${MARKS[standing]} ${outcome}</span>`}</td>
      </tr>`,
  );
  return html`
    <tbody class="${standing}${result.regression && " regression"}" id="scenario-${name}">
      ${lines}
      ${gist && html`<tr class="gist"><td colspan="6">${before}${prose(clipped(gist, LONGEST_GIST))}</td></tr>`}
      <tr class="more"><td colspan="6">
        <p class="about">${prose(result.about)}</p>${[...alike.values()].map(account)}
        <nav><a class="address" href="${addressOf(name)}">Link to this scenario</a><a href="#table">Back to the table</a></nav>
      </td></tr>
    </tbody>`;
}

/** How much of the time allowed went by before anyone was told. */
function timeUsed({ after, within }: Telling): Content {
  if (after === undefined || !within) return undefined;
  const percent = Math.round((100 * after) / within);
  return html`<i class="used" style="--used:${percent}%" title="${percent}% of the time allowed"></i>`;
}

function account(alike: ScenarioResult[]): Markup {
  const [result] = alike as [ScenarioResult];
  const { baseline, regression, period, beside, replay, expectations } = result;
  const isPass = result.status === "pass" && effectiveStatus(result) === "pass";
  const others = alike.slice(1).map(({ protocol }) => protocol);
  const context = [
    `Protocol ${result.protocol}${others.length > 0 ? `, and likewise ${listed(others)}` : ""}`,
    period,
    uptimeNote(result),
    beside && `Beside a second server, in ${beside}`,
  ];
  const met = expectations.filter(({ status }) => status === "pass" || status === "untested");
  return html`
    <article class="${effectiveStatus(result)}">
      <p class="context">${!isPass && html`<b>${headlineOf(result)}</b>`}${context.filter(Boolean).join(" · ")}</p>
      ${regression && html`<p><b>Regression. Before:</b> ${regression.message}</p>`}
      ${explanation(result)}
      ${result.duration > 0 && timeline(result)}
      ${shownMessages(result).map(message)}
      <ul class="met">${met.map(({ status, expected, message }) => html`<li class="${status}"><b>${expected}</b> ${prose(message)}</li>`)}</ul>
      ${baseline && html`<p><b>Baseline:</b> ${locatedMessage({ ...baseline.place, message: baseline.message })}</p>`}
      ${replay && html`<p class="replay"><b>Replay</b> <code>${replay}</code></p>`}
    </article>`;
}

function message({ heading, fields }: ShownMessage): Markup {
  const entries = fields.map(([name, text]) => html`<dt>${name}</dt><dd><pre tabindex="0">${text}</pre></dd>`);
  return html`<figure class="message"><figcaption>${heading}</figcaption><dl>${entries}</dl></figure>`;
}

import { MARKS } from "../digest.js";
import { prose } from "../html/explanation.js";
import { html, type Markup } from "../html/markup.js";
import { wholePage } from "../html/whole-page.js";
import type { BacktestReport } from "./result.js";
import { BY_HOUR, type Section, shortSections } from "./sections.js";
import { backtestTimeline } from "./timeline.js";

const MOST_ROWS = 1000;

const STYLE = html`<style>
  .dot.page { z-index: 3; border-color: var(--red); background: var(--red) }
  .dot.ticket { border-color: var(--amber); background: var(--amber) }
  .blind { height: 18px; min-width: 2px; background: repeating-linear-gradient(135deg, var(--amber) 0 2px, transparent 2px 6px) }
  .before > div { opacity: .55 }
  .timeline { margin-bottom: .5rem }
  .wide { overflow-x: auto }
  .hours { font-family: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; white-space: nowrap }
  .wide table { display: table; table-layout: auto; overflow-wrap: normal }
  .wide thead { display: table-header-group }
  .wide tbody { display: table-row-group }
  .wide tr { display: table-row }
  body:not(.scripted) .wide thead { position: static; width: auto; height: auto; clip-path: none }
  .wide tbody > tr:first-child::after, .wide td::before { content: none }
  .wide thead th:nth-child(n), .wide td:nth-child(n) { display: table-cell; position: static; width: auto; padding: .4rem .5rem }
</style>`;

/** One page that holds all that it needs, and no script. */
export function backtestHtml(report: BacktestReport): string {
  const { status, summary, against } = report;
  const body = html`
    <header>
      <p class="brand">mcp-firedrill backtest${against && `, compared with ${against.name}`}</p>
      <h1 class="${status}">${summary}</h1>
    </header>
    <main><h2>Timeline</h2>${backtestTimeline(report)}${shortSections(report, MOST_ROWS).map(section)}</main>`;
  return wholePage(`${MARKS[status]} ${summary}`, body, { style: STYLE });
}

function section(one: Section & { left: number }): Markup {
  const content =
    "items" in one
      ? one.items.map(
          ({ status, text, next }) =>
            html`<div class="entry ${status ?? "untested"}"><p>${status && `${MARKS[status]} `}${prose(text)}</p>${next && html`<p class="context">${prose(next)}</p>`}</div>`,
        )
      : html`
        <div class="wide" tabindex="0"><table>
          <thead><tr>${one.columns.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
          <tbody>${one.rows.map((row) => html`<tr>${row.map((cell, i) => html`<td class="${one.columns[i] === BY_HOUR && "hours"}">${cell}</td>`)}</tr>`)}</tbody>
        </table></div>`;
  return html`<h2>${one.title}</h2>${content}${one.left > 0 && html`<p>And ${one.left} more, which <code>--json</code> has.</p>`}`;
}

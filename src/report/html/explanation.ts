// Why a run didn't pass, beside the text of the rules at fault.
import { formatPlace } from "../../base/problem.js";
import type { RuleText } from "../../check/result/chart.js";
import { unmetInOrder } from "../failures.js";
import type { Detail, ExpectationResult, ScenarioResult } from "../result.js";
import { codeSpans } from "../text.js";
import { type Content, html, type Markup } from "./markup.js";

const WIDTH = 300;

export function explanation(result: ScenarioResult): Content {
  const unmet = unmetInOrder(result);
  const texts = result.chart?.texts ?? [];
  const details = unmet.flatMap((expectation) => expectation.details);
  const elsewhere = details.filter((detail) => !texts.some((text) => isIn(text, detail)));
  if (unmet.length === 0) return undefined;
  return html`
    <div class="why">
      <div>${unmet.map(unmetExpectation)}</div>
      <div>${texts.map((text) => listing(text, details))}${elsewhere.map(excerpt)}</div>
    </div>`;
}

function unmetExpectation({ expected, message, reason, details, remedy }: ExpectationResult): Markup {
  return html`
    <h3>${expected}: ${prose(message)}</h3>
    ${reason && html`<p><b>Why:</b> ${prose(reason)}</p>`}
    ${details.map(remark)}
    ${remedy && html`<p><b>To close it:</b> ${prose(remedy.message)}</p>`}`;
}

export function remark(detail: Detail): Markup {
  const { file, message, next } = detail;
  return html`<p>${prose(message)}${next && html`<br><b>${prose(next)}</b>`}${file && html`<small>${formatPlace(detail)}</small>`}</p>`;
}

export function prose(text: string): Content {
  return codeSpans(text).map((part, i) => (i % 2 === 1 ? html`<code>${part}</code>` : part));
}

function isIn({ file, line: first, lines }: RuleText, { file: other, line = 0 }: Detail): boolean {
  return file === other && first !== undefined && line >= first && line < first + lines.length;
}

/** The one line that a remark is about. A long one is cut down to the part that is marked. */
export function excerpt(detail: Detail): Content {
  const { file, line, source, column = 1 } = detail;
  if (file === undefined || source === undefined) return undefined;
  const from = source.length > WIDTH ? Math.max(0, column - 21) : 0;
  return listing({ file, line, lines: [source.slice(from, from + WIDTH)] }, [{ ...detail, column: column - from }]);
}

function listing({ file, line: first, lines }: Omit<RuleText, "name">, details: Detail[]): Markup {
  const indent = Math.min(...lines.filter((text) => text.trim()).map((text) => text.search(/\S/)));
  const rows = lines.map((text, i) => {
    const line = first && first + i;
    const marked = details.find((detail) => line && detail.file === file && detail.line === line && detail.column);
    if (!marked) return html`<span data-line="${line}">${text.slice(indent)}</span>`;
    const from = Math.max(indent, marked.column! - 1);
    const to = from + (marked.length ?? 1);
    return html`<span data-line="${line}">${text.slice(indent, from)}<mark>${text.slice(from, to)}</mark>${text.slice(to)}</span>`;
  });
  return html`<figure><figcaption>${file}</figcaption><pre>${rows}</pre></figure>`;
}

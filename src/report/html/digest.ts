// The sections that lead the page.
import { type Entry, MARKS, type Section } from "../digest.js";
import { excerpt, prose, remark } from "./explanation.js";
import { type Content, html, type Markup } from "./markup.js";

/** The rest are folded away. */
const ENTRIES_IN_VIEW = 5;
const NAMES_IN_VIEW = 8;

export function addressOf(scenario: string): string {
  return `#scenario-${encodeURIComponent(scenario)}`;
}

export function section({ kind, title, entries }: Section): Markup {
  return html`<section id="${kind}"><h2>${title}</h2>${folded(entries.map(entry), ENTRIES_IN_VIEW)}</section>`;
}

function folded(items: Markup[], most: number): Content {
  if (items.length <= most + 1) return items;
  const rest = items.slice(most);
  return [items.slice(0, most), html`<details class="rest"><summary>${rest.length} more</summary>${rest}</details>`];
}

function entry({ look, title, scenarios, remarks, patch }: Entry): Markup {
  const links = scenarios.map((name) => html`<a href="${addressOf(name)}">${name}</a> `);
  return html`
    <div class="entry ${look === "change" ? "pass" : look}">
      ${title && html`<h3><span aria-hidden="true">${MARKS[look]}</span> ${prose(title)}</h3>`}
      ${links.length > 0 && html`<div class="names">${folded(links, NAMES_IN_VIEW)}</div>`}
      ${remarks.map(remark)}${look === "finding" && remarks.map(excerpt)}${patch && diff(patch)}
    </div>`;
}

/** The lines keep their breaks, so that a copy of them can be applied. */
function diff(patch: string): Markup {
  const lines = patch.split(/\r?\n/).map((line, i, all) => {
    const text = i < all.length - 1 ? `${line}\n` : line;
    if (/^(@@|--- |\+\+\+ )/.test(line)) return html`<i>${text}</i>`;
    return line[0] === "+" ? html`<ins>${text}</ins>` : line[0] === "-" ? html`<del>${text}</del>` : text;
  });
  return html`<figure class="patch"><pre tabindex="0">${lines}</pre></figure>`;
}

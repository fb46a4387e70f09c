import { html } from "./markup.js";

export const STYLE = html`<style>
  :root {
    color-scheme: light dark;
    --page: #fff; --panel: #f6f7f9; --line: #dfe3e8; --ink: #171b21; --dim: #5a6472; --blue: #1f5fd1;
    --green: #136c38; --red: #b81f28; --amber: #875700; --violet: #6b46c9; --on: #fff;
    --label: 15rem;
  }
  @media (prefers-color-scheme: dark) {
    :root {
      --page: #0f1216; --panel: #171b21; --line: #2b323c; --ink: #e6e9ee; --dim: #9aa4b2; --blue: #74a9ff;
      --green: #4fc27d; --red: #ff7d7d; --amber: #e8b04a; --violet: #b49cff; --on: #0f1216;
    }
  }
  .pass { --tone: var(--green) }
  .fail { --tone: var(--red) }
  .unknown, .known, .finding { --tone: var(--amber) }
  .untested { --tone: var(--dim) }

  * { box-sizing: border-box }
  body {
    max-width: 76rem; margin: 0 auto; padding: 2rem 1.5rem 4rem; background: var(--page); color: var(--ink);
    font: 14px/1.5 Inter, system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere;
  }
  code, pre, figcaption, p small { font: 12px/1.6 ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace }
  a { color: var(--blue) }
  b { font-weight: 600 }
  h1 { margin: 0; color: var(--tone); font-size: 1.75rem; line-height: 1.3; letter-spacing: -.02em }
  h2 { margin: 2.5rem 0 .5rem; font-size: 1.05rem }
  h3 { margin: 0 0 .5rem; font-size: 15px; font-weight: 600 }
  p { margin: 0 0 .6rem }
  :focus-visible { outline: 2px solid var(--blue); outline-offset: -2px; border-radius: 4px }
  .brand { margin: 0; color: var(--dim); font-weight: 600 }
  .shares { display: flex; gap: 2px; height: 6px; margin: 1rem 0 }
  .shares i { min-width: 6px; border-radius: 3px; background: var(--tone) }
  .notes { margin: 0; padding-left: 1.2rem; color: var(--dim) }
  nav { display: flex; flex-wrap: wrap; gap: .25rem 1.25rem; font-size: 13px }

  .entry { margin-bottom: .75rem; padding-left: .9rem; border-left: 3px solid var(--tone) }
  .entry h3, .entry p, .names { margin: 0 0 .15rem }
  .entry h3 span { color: var(--tone) }
  .entry p small { margin-left: .6rem; color: var(--dim) }
  .entry figure { margin-top: .4rem }
  .names { display: flex; flex-wrap: wrap; gap: 0 .9rem; font-size: 13px }
  .rest > summary { margin-bottom: .4rem; color: var(--dim); font-size: 13px }
  .names .rest a { display: inline-block; margin-right: .6rem }
  .names summary { margin: 0 }
  .patch pre { padding: .5rem .75rem; overflow-x: auto; white-space: pre }
  .patch :is(i, ins, del) { font-style: normal; text-decoration: none }
  .patch i { color: var(--dim) }
  ins { color: var(--green) }
  del { color: var(--red) }

  .search { display: none; align-items: center; gap: 1rem; color: var(--dim) }
  .scripted .search { display: flex }
  input { flex: 0 1 24rem; min-width: 0; padding: .35rem .6rem; border: 1px solid var(--dim); border-radius: 6px; background: var(--page); color: var(--ink); font: inherit }
  output { white-space: nowrap }
  th button { padding: 0; border: 0; background: none; color: inherit; font: inherit; cursor: pointer }
  th button::after { content: " ↕" / "" }
  [aria-sort=ascending] button::after { content: " ↑" / "" }
  [aria-sort=descending] button::after { content: " ↓" / "" }
  table { width: 100%; border-collapse: collapse; table-layout: fixed }
  caption { padding-bottom: .5rem; color: var(--dim); text-align: left }
  th, td { padding: .4rem .5rem; text-align: left; vertical-align: top }
  thead th { position: sticky; top: 0; z-index: 3; background: var(--page); color: var(--dim); font-size: 12px; font-weight: 600 }
  thead th:nth-child(1) { width: 24% }
  thead th:nth-child(2), thead th:nth-child(3) { width: 12.5% }
  thead th:nth-child(4) { width: 12.5% }
  thead th:nth-child(5) { width: 21% }
  tbody { border-top: 1px solid var(--line); scroll-margin-top: 2.25rem }
  tbody[hidden] { display: none }
  .regression .badge { background: var(--tone); color: var(--on) }
  .owner + .owner > td { padding-top: 0 }
  tbody > tr:first-child { position: relative }
  tbody:has(.owner:hover, [open]) > .owner { background: var(--panel) }
  summary { cursor: pointer; font-weight: 600 }
  summary::marker { color: var(--dim); font-size: 11px }
  tbody summary::after { content: ""; position: absolute; inset: 0 }
  summary:focus-visible { outline-offset: 2px }
  .badge { padding: .1rem .5rem; border-radius: .7rem; background: color-mix(in srgb, var(--tone) 11%, transparent); color: var(--tone); font-size: 12px; font-weight: 600; box-decoration-break: clone }
  .used { float: right; width: 2.6rem; height: 5px; margin-top: 8px; border-radius: 3px; background: linear-gradient(90deg, var(--tone) var(--used), var(--line) 0) }
  .gist td { padding: 0 .5rem .5rem 1.25rem; color: var(--dim); font-size: 13px }
  .more, tbody:has([open]) .gist { display: none }
  tbody:has([open]) .more, body:not(.scripted) tbody:target .more { display: table-row }
  .more > td { padding: .75rem 1.25rem 1.25rem }
  .about { font-size: 15px }
  .context { color: var(--dim); font-size: 13px }
  .context b { margin-right: .6rem; color: var(--tone); font-size: 12px; letter-spacing: .04em; text-transform: uppercase }
  article + article { margin-top: 1.5rem }
  .message { margin: .75rem 0 }
  .message dl { display: grid; grid-template-columns: auto 1fr; gap: .25rem 1rem; margin: .5rem .75rem; font-size: 12px }
  .message dt { color: var(--dim) }
  .message dd, .message pre { margin: 0; padding: 0; min-width: 0; overflow-wrap: anywhere }
  .message pre, .why h3, .why p, .entry p { max-height: 16rem; overflow-y: auto }
  .met { margin: .75rem 0; padding: 0; list-style: none; color: var(--dim); font-size: 13px }
  .met b { color: var(--ink) }
  .met li::before { content: "✓ "; color: var(--tone) }
  .met .untested::before { content: "Not tested: " }
  .replay code { padding: .2rem .4rem; border-radius: 4px; background: var(--panel); user-select: all }

  .why { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); gap: 0 1.5rem; margin-bottom: .5rem }
  .why > div:first-child { margin-bottom: .6rem; padding-left: .9rem; border-left: 3px solid var(--tone, var(--amber)) }
  .why p small { display: block; color: var(--dim) }
  figure { margin: 0 0 .6rem; border: 1px solid var(--line); border-radius: 8px; background: var(--panel) }
  figcaption { padding: .3rem .75rem; border-bottom: 1px solid var(--line); color: var(--dim) }
  pre { margin: 0; padding: .5rem .75rem .5rem 0; white-space: pre-wrap }
  pre > span { display: block; position: relative; min-height: 1.6em; padding-left: 3.2rem }
  pre > span::before { content: attr(data-line); position: absolute; left: 0; width: 2.4rem; color: var(--dim); text-align: right }
  mark { background: color-mix(in srgb, var(--red) 18%, transparent); color: inherit; text-decoration: underline 2px var(--red); text-underline-offset: 3px }

  .timeline { position: relative; padding: calc(.5rem + var(--deadlines) * 1.1rem) 1rem .4rem; border: 1px solid var(--line); border-radius: 8px; font-size: 12px }
  .timeline section { padding: .35rem 0; border-bottom: 1px solid var(--line) }
  .timeline section:empty { display: none }
  .timeline i { position: absolute; font-style: normal }
  .over { position: absolute; inset: .4rem 1rem 1.9rem calc(var(--label) + 1rem); pointer-events: none }
  .during { top: calc(.1rem + var(--deadlines) * 1.1rem); bottom: 0; background: color-mix(in srgb, var(--violet) 7%, transparent) }
  .deadline { top: calc(var(--nth) * 1.1rem); bottom: 0; z-index: 1; border-left: 1.5px dashed var(--ink) }
  .deadline b { position: absolute; left: 6px; white-space: nowrap }
  .deadline.flip b { right: 6px; left: auto }
  .lane { display: grid; grid-template-columns: var(--label) minmax(0, 1fr); align-items: center; min-height: 22px }
  .lane > span { padding-right: .75rem; color: var(--dim) }
  .lane.strong > span, .plot b { color: var(--ink); font-weight: 600 }
  .lane > div { position: relative; min-height: 18px }
  .lane em { padding-left: .3rem; color: var(--dim) }
  .fault, .up, .down, .pending, .firing, .held { height: 18px; min-width: 2px; overflow: hidden; border-radius: 3px; color: var(--on); font-size: 11px; font-weight: 600; line-height: 18px; overflow-wrap: normal }
  :is(.fault, .down, .pending, .firing, .held)::before { content: ""; display: inline-block; width: 5px; height: 100%; vertical-align: top }
  .fault { background: var(--violet) }
  .firing, .down { background: var(--red) }
  .held { background: var(--dim) }
  .hold > span { padding-left: .75rem }
  .sent { align-items: start }
  .sent small { display: block; padding: 18px 0 2px; color: var(--dim); font-size: 11px }
  .sent small b { color: var(--blue) }
  .pending { background: var(--amber) }
  .status, .status > div { min-height: 17px }
  .status > div { min-height: 14px }
  .down { height: 14px; line-height: 14px }
  .up { top: 5px; height: 4px; background: var(--green); font-size: 0 }
  .dot { top: 3px; z-index: 2; width: 12px; height: 12px; margin-left: -6px; border: 2px solid var(--blue); border-radius: 50%; background: var(--blue); color: var(--blue) }
  .resolved { background: var(--page) }
  .undelivered { border-color: var(--red); background: var(--page); color: var(--red) }
  .change { border-color: var(--violet); border-radius: 2px; background: var(--violet); rotate: 45deg }
  .query code { padding-top: .3rem; color: var(--dim); font-size: 11px }
  .plot > span { text-align: right }
  .plot small { display: block; font-size: 11px }
  .plot svg { width: 100%; height: 64px }
  .plot path { fill: none; vector-effect: non-scaling-stroke }
  .limit { stroke: var(--red); stroke-dasharray: 5 4 }
  .value { stroke: var(--blue); stroke-width: 2; stroke-linejoin: round }
  .ticks { height: 1.5rem; color: var(--dim) }
  .ticks i { translate: -50%; white-space: nowrap }

  @media (max-width: 56rem) {
    body { --label: 0rem; padding: 1rem .75rem 3rem }
    h1 { font-size: 1.35rem }
    table, caption, tbody, .gist, .gist td, .more > td, tbody:has([open]) .more, body:not(.scripted) tbody:target .more { display: block }
    body:not(.scripted) thead { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
    thead, thead tr { display: flex; flex-wrap: wrap }
    thead th:nth-child(n) { position: static; width: auto; padding: .4rem .4rem .4rem 0 }
    tbody { scroll-margin-top: 0 }
    .message dl { display: block }
    .owner { display: flex; flex-wrap: wrap; gap: 0 .5rem; padding: .5rem .25rem }
    .owner > * { padding: 0 }
    .owner + .owner { margin-top: -.5rem; padding-top: 0 }
    .owner + .owner > :is(:first-child, :last-child) { display: none }
    tbody > tr:first-child::after { content: ""; order: 1; width: 100% }
    tbody th { flex: 1 0 auto; max-width: 100% }
    .owner > td:not(:last-child) { order: 2; color: var(--dim); font-size: 13px }
    td:nth-child(2) { margin-left: .8rem }
    td:nth-child(3)::before { content: "→ " }
    td:nth-child(5), .used { display: none }
    .gist td { padding-left: 1.05rem }
    .more > td { padding: .5rem 0 1rem }
    .why, .lane { display: block }
    .query > span, .ticks > span { display: none }
    .plot > span { display: block; text-align: left }
    .plot small { display: inline; margin-left: .5rem }
    .ticks { padding-top: 4px; font-size: 10px }
    .ticks i:first-child { translate: 0 }
  }
  @media (forced-colors: active) { .timeline, .shares { forced-color-adjust: none } }
  @media print { * { print-color-adjust: exact } .fail .more { display: table-row } .timeline { break-inside: avoid } }
</style>`;

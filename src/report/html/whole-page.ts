import { html, type Markup } from "./markup.js";
import { STYLE } from "./style.js";

/** It can load nothing, and run no script but the one with this hash. */
export function wholePage(title: string, body: Markup, own: { scriptHash?: string; style?: Markup }): string {
  const page = html`
    <!doctype html><html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src '${own.scriptHash ?? "none"}'">
    <meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
    <title>${title} · mcp-firedrill</title>${STYLE}${own.style}</head><body>${body}</body></html>`;
  return `${page.source}\n`;
}

// Fitting text to a screen.
import { stripVTControlCharacters } from "node:util";

/** A heading, and a list that may be cut short. */
export interface Block {
  heading?: string;
  /** The lines of each stand or fall together. */
  items: string[][];
  /** How many items it gets in each round. */
  share: number;
  /** The line that stands for the items left out. */
  rest(count: number): string;
}

/** The rows that these lines take, as a terminal of this width wraps them. */
export function heightOf(lines: string[], width: number): number {
  const rows = lines.flatMap((line) => stripVTControlCharacters(line).split("\n"));
  return rows.reduce((sum, row) => sum + Math.max(1, Math.ceil(row.length / width)), 0);
}

/** One paragraph in at most `most` rows, broken between words where it can be. Later rows begin with `hang`. */
export function wrapped(
  lead: string,
  text: string,
  width: number,
  most: number,
  hang = " ".repeat(lead.length),
): string[] {
  const rows: string[] = [];
  let rest = text.replace(/\s+/g, " ").trim();
  for (let start = lead; rest !== ""; start = hang) {
    const room = width - start.length;
    if (rest.length <= room) return [...rows, start + rest];
    const isLast = rows.length === most - 1;
    const space = rest.lastIndexOf(" ", room - Number(isLast));
    const end = space > room / 2 ? space : room - Number(isLast);
    const row = rest.slice(0, end).replace(/[\ud800-\udbff]$/, "");
    if (isLast) return [...rows, `${start}${row}…`];
    rows.push(start + row);
    rest = rest.slice(row.length).trimStart();
  }
  return rows;
}

/** As many items as fit, with a blank line after each block. The blocks take turns, so that none crowds another out. */
export function fitted(blocks: Block[], height: number, width: number): { blocks: string[][]; isWhole: boolean } {
  const shown = blocks.map(() => 0);
  const render = (): string[][] =>
    blocks.map(({ heading, items, rest }, i) => {
      const left = items.length - shown[i]!;
      if (items.length === 0) return [];
      return [...(heading ? [heading] : []), ...items.slice(0, shown[i]).flat(), ...(left > 0 ? [rest(left)] : []), ""];
    });
  const turns = blocks
    .flatMap(({ items, share }, block) => items.slice(0, height).map((_, i) => ({ block, i, turn: i / share })))
    .sort((a, b) => a.turn - b.turn);
  for (const { block, i } of turns) {
    if (shown[block] !== i) continue;
    shown[block]++;
    if (heightOf(render().flat(), width) > height) shown[block]--;
  }
  return { blocks: render(), isWhole: blocks.every(({ items }, i) => shown[i] === items.length) };
}

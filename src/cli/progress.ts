/** One line on a terminal, redrawn in place, and gone at the end. */
export function showProgress(done: number, total: number, noun = "runs"): void {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return;
  process.stderr.write(`\r\x1b[K${done < total ? `${done} of ${total} ${noun}` : ""}`);
}

// npm run bench [-- NAME…]. Each file in cases/ yields rows: { name, value, unit, atMost?, atLeast? } or { name, skipped }.
import { fork } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";

const wanted = process.argv.slice(2);
const all = readdirSync(new URL("cases", import.meta.url));
const files = all.filter((file) => wanted.length === 0 || wanted.some((name) => file.includes(name)));
if (files.length === 0) {
  console.error(`No such case. Choose from: ${all.join(", ")}.`);
  process.exit(2);
}

function describe({ value, unit, atMost, atLeast, skipped }) {
  if (skipped) return `skipped: ${skipped} | `;
  const missed = value > atMost || value < atLeast;
  if (missed) process.exitCode = 1;
  const target = atMost !== undefined ? `≤ ${atMost} ${unit}` : atLeast !== undefined ? `≥ ${atLeast} ${unit}` : "";
  return `${Number(value.toPrecision(3))} ${unit} | ${target}${missed ? ", **missed**" : ""}`;
}

if (process.send) {
  const { default: rows } = await import(`./cases/${wanted[0]}`);
  for await (const row of rows()) console.log(`| ${row.name} | ${describe(row)} |`);
} else {
  console.log("| Case | Measured | Target |\n|---|---|---|");
  // A process that has grown starts its children slowly, and they count its memory as their own peak.
  for (const file of files) {
    const [code] = await once(fork(import.meta.filename, [file]), "exit");
    if (code !== 0) process.exitCode = 1;
  }
}

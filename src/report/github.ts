// Workflow commands, which GitHub Actions shows on the lines of a pull request.
import { relative, resolve, sep } from "node:path";
import { printable } from "../base/printable.js";
import type { Place } from "../base/problem.js";
import { listed } from "../base/words.js";
import { digestOf, type Entry } from "./digest.js";
import { accountOf } from "./failures.js";
import type { Report } from "./result.js";
import { clipped } from "./text.js";

/** GitHub shows no more than this of one level from a step. */
const MOST = 10;
const LONGEST_TITLE = 200;
const LONGEST_LINE = 500;

/** `root` is the repository's folder. A file outside it has no line in the pull request. */
export function githubAnnotations(report: Report, root: string): string {
  const inRepository = (place: Partial<Place> | undefined): Partial<Place> | undefined => {
    if (!place?.file || place.file === "<stdin>") return undefined;
    const parts = relative(root, resolve(place.file)).split(sep);
    return parts[0] === ".." || parts.includes("node_modules") ? undefined : { ...place, file: parts.join("/") };
  };
  const annotation = ({ title, scenarios, remarks, gap }: Entry, after: string[]): string => {
    const [finding] = remarks;
    if (!gap) {
      const lines = [finding!.message, finding!.next ?? [], after].flat();
      return command("warning", inRepository(finding), title || "mcp-firedrill", lines);
    }
    const { result, check } = gap;
    const { baseline, regression } = result;
    const places = [...remarks, check?.remedy?.place, ...(check?.details ?? []), baseline?.place, regression?.place];
    const lines = [`In ${listed(scenarios, 20)}.`, "", `${result.name}:`, ...accountOf(result), ...after];
    return command("error", places.map(inRepository).find(Boolean), title, lines);
  };
  const entries = digestOf(report)
    .filter(({ kind }) => ["new", "open", "questions", "findings"].includes(kind))
    .flatMap((section) => section.entries);
  const rest = entries.length > MOST ? ["", `${entries.length - MOST} more are in the report of --verbose.`] : [];
  return entries
    .slice(0, MOST)
    .map((entry, i) => annotation(entry, i === MOST - 1 ? rest : []))
    .join("");
}

function command(level: string, place: Partial<Place> | undefined, title: string, lines: string[]): string {
  const properties = Object.entries({
    file: place?.file,
    line: place?.line,
    col: place?.column,
    title: clipped(title, LONGEST_TITLE),
  })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${printable(String(value)).replace(/[%\n:,]/g, encodeURIComponent)}`);
  return `::${level} ${properties.join(",")}::${printable(lines.map((line) => clipped(line, LONGEST_LINE)).join("\n")).replace(/[%\n]/g, encodeURIComponent)}\n`;
}

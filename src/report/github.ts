// Workflow commands, which GitHub Actions shows on the lines of a pull request.
import { relative, resolve, sep } from "node:path";
import { printable } from "../base/printable.js";
import type { Place } from "../base/problem.js";
import { accountOf, failuresOf, unmetInOrder } from "./failures.js";
import type { Report } from "./result.js";

/** `root` is the repository's folder. A file outside it has no line in the pull request. */
export function githubAnnotations({ findings, scenarios }: Report, root: string): string {
  const inRepository = (place: Partial<Place> | undefined): Partial<Place> | undefined => {
    if (!place?.file || place.file === "<stdin>") return undefined;
    const parts = relative(root, resolve(place.file)).split(sep);
    return parts[0] === ".." || parts.includes("node_modules") ? undefined : { ...place, file: parts.join("/") };
  };
  const warnings = findings.map((finding) =>
    command(
      "warning",
      inRepository(finding),
      finding.alert ?? "mcp-firedrill",
      [finding.message, finding.next ?? []].flat(),
    ),
  );
  const errors = failuresOf(scenarios).map(({ title, results }) => {
    const result = results[0]!;
    const places = [...unmetInOrder(result).flatMap(({ details }) => details), result.baseline?.place];
    return command("error", places.map(inRepository).find(Boolean), title, accountOf(result));
  });
  return [...warnings, ...errors].join("");
}

function command(level: string, place: Partial<Place> | undefined, title: string, lines: string[]): string {
  const properties = Object.entries({ file: place?.file, line: place?.line, col: place?.column, title })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${printable(String(value)).replace(/[%\n:,]/g, encodeURIComponent)}`);
  return `::${level} ${properties.join(",")}::${printable(lines.join("\n")).replace(/[%\n]/g, encodeURIComponent)}\n`;
}

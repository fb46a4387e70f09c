// What `mutate` prints: the survivors, by file and line, and then the score.
import { styleText } from "node:util";
import { counted } from "../base/counted.js";
import { groupBy } from "../base/memo.js";
import { printable } from "../base/printable.js";
import { formatPlace } from "../base/problem.js";
import type { MutantResult, MutationReport } from "./mutation-result.js";

export function mutationReport({ mutants, notes, score, minScore, status }: MutationReport, isVerbose = false): string {
  const having = (wanted: MutantResult["status"]): MutantResult[] => mutants.filter((one) => one.status === wanted);
  const [killed, survived, invalid] = [having("killed"), having("survived"), having("invalid")];
  const kinds = [...groupBy([...killed, ...survived], ({ kind }) => kind)].map(
    ([kind, all]) => `${kind} ${all.filter((one) => one.killedBy).length} of ${all.length}`,
  );
  const tally = `${counted(mutants.length, "mutant")}: ${killed.length} killed, ${survived.length} survived, ${invalid.length} invalid`;
  const demand = minScore > 0 ? `; at least ${minScore}% is required` : "";
  const verdict =
    score === null ? "There is no score: no scenario passed, or no rule is in scope" : `Score ${score}%${demand}`;
  const sections = [
    isVerbose ? listing("Killed", killed) : [],
    isVerbose ? listing("Invalid", invalid) : [],
    // With nothing to judge them, they all survive, and the list would say nothing.
    score === null ? [] : listing("No scenario noticed these changes", survived),
    [...(kinds.length > 0 ? [`Killed: ${kinds.join(", ")}.`] : []), ...notes].map((line) =>
      styleText("dim", printable(line)),
    ),
    [tally, styleText(({ pass: "green", fail: "red", unknown: "yellow" } as const)[status], verdict)],
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join("\n")}\n`)
    .join("\n");
}

function listing(title: string, mutants: MutantResult[]): string[] {
  const lines = mutants.map(({ target, change, killedBy, reason, ...place }) => {
    const why = killedBy ? `${killedBy.scenario}: ${killedBy.message}` : reason;
    return printable(`  ${formatPlace(place)}: ${target}: ${change}${why ? ` (${why})` : ""}`);
  });
  return lines.length > 0 ? [styleText("bold", title), ...lines] : [];
}

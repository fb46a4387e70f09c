// What a test says of a result. For a scenario, these are the command's own words.
import { printable } from "../input/printable.js";
import { standingOf } from "../judge/baseline.js";
import type { ScenarioResult } from "../judge/result.js";
import { accountOf, headlineOf, indented } from "../report/failures.js";
import type { ClientResult } from "./client/check.js";

export type Result = ScenarioResult | ClientResult;

export function isClientResult(result: Result): result is ClientResult {
  return "client" in result;
}

export function explain(result: Result): string {
  const [title, lines] = isClientResult(result)
    ? [`${result.client} is ${result.verdict}`, accountOfClient(result)]
    : [standingOf(result) === "pass" ? "passed" : headlineOf(result), accountOf(result)];
  const protocol = result.protocol ? ` on ${result.protocol}` : "";
  return [`${result.name}${protocol}: ${title}`, ...indented(lines)].map(printable).join("\n");
}

function accountOfClient({
  status,
  verdict,
  reason,
  next,
  differences,
  soundVerdict,
  evidence,
}: ClientResult): string[] {
  if (status === "unknown")
    return ["No listing of the tools crossed the wire.", "Have connect() give the client the `url` that it gets."];
  const comparison =
    status === "fail"
      ? [
          `A sound client does better${soundVerdict === verdict ? ", by offering what it discovered" : `: it is ${soundVerdict}`}.`,
          `next: ${next}`,
        ]
      : verdict === "converged"
        ? []
        : [
            `A sound client does no better: it is ${soundVerdict}.`,
            ...(evidence.maxAgeMs === null ? ["Only a refresh policy (`maxAge`) could."] : []),
          ];
  return [reason, ...differences, ...comparison];
}

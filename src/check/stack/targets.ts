import type { Place } from "../../base/problem.js";
import { PLACEHOLDER } from "../../prometheus/config/shape.js";
import { hasTargets, type Targets } from "../../prometheus/config/targets.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import { type StackContext, stackProblem } from "./problem.js";

/** In milliseconds. Few targets always answer in less. */
export const SHORTEST_TIMEOUT = 100;

interface Subject extends Pick<StackProblem, "link" | "rules"> {
  /** As in "Prometheus has no Alertmanager". */
  lacks: string;
  /** Of the job, or of the entry of `alertmanagers`. */
  place: Place;
}

/** Nothing if Prometheus is left with an address that it can use. */
export function targetProblems(
  context: StackContext,
  targets: Targets,
  { lacks, ...subject }: Subject,
): StackProblem[] {
  const { kept, lost, discovered, isFromFiles } = targets;
  if (!hasTargets(targets)) {
    return stackProblem(context, {
      ...subject,
      place: lost[0]?.place ?? subject.place,
      message: `${lacks}: ${lost[0]?.reason ?? (isFromFiles ? "no file of file_sd_configs lists one" : "none is listed")}`,
      next: lost[0] ? "Correct this, or the target." : "List its address.",
      unless: isFromFiles ? { vouch: "file_sd_configs", when: "If another program writes those files" } : undefined,
    });
  }
  if (discovered.length > 0 || !kept.every(({ __address__ }) => PLACEHOLDER.test(__address__!))) return [];
  return stackProblem(context, {
    ...subject,
    message: `${lacks}: its address is a placeholder, which Prometheus doesn't fill in`,
    next: "Write the address.",
    unless: { vouch: "targets", when: "If a deployment step fills it in" },
  });
}

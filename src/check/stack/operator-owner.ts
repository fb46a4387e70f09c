// Whether the Prometheus or ThanosRuler that should own a resource runs, and selects it.
import { specOf, whyUnselected } from "../../prometheus/config/operator.js";
import { keyOf } from "../../prometheus/files/fields.js";
import type { Unwrapped } from "../../prometheus/files/kubernetes.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import { type StackContext, stackProblem } from "./problem.js";

type Stopped = Pick<StackProblem, "link" | "rules">;

export const titleOf = ({ kind, name }: Unwrapped): string => `the ${kind} "${name}"`;

export function ownerProblems(
  context: StackContext,
  owner: Unwrapped,
  object: Unwrapped,
  stopped: Stopped,
): StackProblem[] {
  const replicas = specOf(owner).at("replicas");
  if (replicas.value === "0") {
    const message = `${titleOf(owner)} has no replicas`;
    return stackProblem(context, { ...stopped, place: replicas.placeOf(), message, next: "Run at least one." });
  }
  const unselected = whyUnselected(owner, object, context.objects);
  if (!unselected) return [];
  const { selector, isCertain } = unselected;
  const key = keyOf(selector);
  const cause = selector.value ? `its ${key} ${isCertain ? "doesn't" : "may not"} match` : `it has no ${key}`;
  return stackProblem(context, {
    ...stopped,
    place: selector.placeOf(),
    message: `${titleOf(owner)} ${isCertain ? "doesn't" : "may not"} select ${titleOf(object)}: ${cause}`,
    next: isCertain
      ? `Make them agree. "${key}: {}" selects all.`
      : "Give both a namespace, and put the Namespace object beside them.",
    unless: isCertain ? undefined : { vouch: key, when: "If it does select it" },
  });
}

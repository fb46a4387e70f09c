// Whether the operator runs an Alertmanager with the config that we were given.
import { specOf } from "../../config/operator.js";
import { text } from "../../files/fields.js";
import type { Unwrapped } from "../../files/kubernetes.js";
import type { StackProblem } from "../../stack-problem.js";
import type { RoutingOptions } from "../config.js";
import { doubt } from "./doubts.js";

const CONFIG_KEY = "alertmanager.yaml";

export const configSecretOf = (instance: Unwrapped): string =>
  text(specOf(instance).at("configSecret")) || `alertmanager-${instance.name}`;

/** `instances` are the Alertmanager resources of the input. */
export function instanceProblems(
  instances: Unwrapped[],
  main: Unwrapped | undefined,
  options: RoutingOptions,
): StackProblem[] {
  const reader = instances.find((one) => configSecretOf(one) === main?.name);
  const instance = reader ?? instances[0];
  if (!instance) return [];
  const spec = specOf(instance);
  const title = `the Alertmanager resource "${instance.name}"`;
  if (spec.at("replicas").value === "0") {
    const problem = { ...spec.placeOf(["replicas"]), message: `${title} has no replicas`, next: "Run at least one." };
    return [{ link: "route", isCertain: true, problem }];
  }
  const isRead = reader && main?.kind === "Secret" && main.key === CONFIG_KEY;
  if (!main?.kind || isRead || spec.at("alertmanagerConfiguration", "name").value) return [];
  const message = `${title} reads ${CONFIG_KEY} of the Secret "${configSecretOf(instance)}", and the config is ${main.key} of the ${main.kind} "${main.name}"`;
  const next = "Make them agree. If a deployment step already does that";
  return doubt("configSecret", { place: spec.placeOf(["configSecret"]), message, next }, options);
}

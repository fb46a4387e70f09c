import type { ReceivedNotification } from "../stack/pager.js";
import type { AlertWatch } from "./alert-watch.js";
import { alertName } from "./guard.js";
import { isAlertInScope, isMatched } from "./match.js";
import type { Preflight } from "./preflight.js";

/** The result tells whoever watches a drill what has changed since it was last called. */
export function progressReporter(
  preflight: Preflight,
  { alerts }: AlertWatch,
  heard: ReceivedNotification[],
  say: (line: string) => void,
): () => void {
  const said = new Map<object, string>();
  const sayOnce = (subject: object, line: string): void => {
    if (said.get(subject) !== line) say(line);
    said.set(subject, line);
  };
  for (const old of [...alerts.filter(({ endedAt }) => endedAt !== undefined), ...heard]) said.set(old, "");
  return () => {
    for (const alert of alerts.filter((one) => said.get(one) !== "" && isAlertInScope(preflight, one))) {
      const state = alert.endedAt !== undefined ? "over" : alert.firedAt === undefined ? "pending" : "firing";
      sayOnce(alert, `${alertName(alert)} is ${state}`);
    }
    for (const message of heard.filter((one) => !said.has(one) && isMatched(preflight, one.labels)))
      sayOnce(message, `${message.receiver} was told that ${message.labels.alertname} is ${message.status}`);
  };
}

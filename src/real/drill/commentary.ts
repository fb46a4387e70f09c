import type { Heard } from "../stack/pager.js";
import type { AlertWatch } from "./alert-watch.js";
import { nameOf } from "./guard.js";
import { isInScope, isMatched } from "./match.js";
import type { Survey } from "./survey.js";

/** The result tells whoever watches a drill what has changed since it was last called. */
export function commentator(
  survey: Survey,
  { spells }: AlertWatch,
  heard: Heard[],
  say: (line: string) => void,
): () => void {
  const said = new Map<object, string>();
  const sayOnce = (subject: object, line: string): void => {
    if (said.get(subject) !== line) say(line);
    said.set(subject, line);
  };
  for (const old of [...spells.filter(({ endedAt }) => endedAt !== undefined), ...heard]) said.set(old, "");
  return () => {
    for (const spell of spells.filter((one) => said.get(one) !== "" && isInScope(survey, one))) {
      const state = spell.endedAt !== undefined ? "over" : spell.firedAt === undefined ? "pending" : "firing";
      sayOnce(spell, `${nameOf(spell)} is ${state}`);
    }
    for (const message of heard.filter((one) => !said.has(one) && isMatched(survey, one.labels)))
      sayOnce(message, `${message.receiver} was told that ${message.labels.alertname} is ${message.status}`);
  };
}

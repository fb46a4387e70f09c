// The text that receivers were shown.
import { groupBy } from "../base/memo.js";
import type { ScenarioResult } from "./result.js";

export interface ShownMessage {
  heading: string;
  fields: [name: string, text: string][];
}

/** The first firing and the first resolved message of each alert at each receiver. */
export function shownMessages({ notifications }: ScenarioResult): ShownMessage[] {
  const withText = notifications.filter(({ text }) => text);
  const firsts = [
    ...groupBy(withText, ({ receiver, alert, status }) => JSON.stringify([receiver, alert, status])).values(),
  ].map(([first]) => first!);
  // Alerts that came in one message share its text.
  const messages = groupBy(firsts, ({ receiver, at, text }) => JSON.stringify([receiver, at, text]));
  return [...messages.values()].map((same) => ({
    heading: `To ${same[0]!.receiver}: ${same.map(({ alert, status }) => `${alert} ${status}`).join(", ")}`,
    fields: Object.entries(same[0]!.text!),
  }));
}

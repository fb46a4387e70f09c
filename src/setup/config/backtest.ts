// The settings of `backtest`: where the history is, and what the rules must do on it.

import { z } from "zod";
import { parseTime } from "../../base/period.js";
import { isZone } from "../../prometheus/routing/zones.js";
import { byLabel, labelText, oneOrMore } from "./declaration.js";
import { service, withFiles } from "./drill.js";
import { type ConfigSection, positiveDuration } from "./keys.js";

const NOT_A_TIME = "expected a time with its zone, such as 2026-03-10T14:05:00Z";
const time = z.string(NOT_A_TIME).transform((text, context) => {
  const ms = parseTime(text);
  if (ms === undefined) context.addIssue({ code: "custom", message: NOT_A_TIME });
  return ms ?? z.NEVER;
});
const name = z.string().min(1);

const incident = z
  .strictObject({
    name: name.describe("The incident's name in reports."),
    from: time.describe("When the incident began."),
    to: time.optional().describe("When the incident ended."),
    urgency: z
      .enum(["page", "ticket"])
      .optional()
      .describe("The urgency required. A page also satisfies `ticket`. Default: page."),
    within: positiveDuration
      .optional()
      .describe("The time allowed for the notification. Default: until `to`, or else the urgency's `within`."),
    receiver: name.optional().describe("The receiver that must be told."),
    alert: name.optional().describe("The alert that must fire."),
    labels: byLabel(labelText).optional().describe("Labels that the alert must have."),
  })
  .refine(({ from, to }) => to === undefined || to > from, { path: ["to"], message: "must be later than `from`" });

const count = z.int().min(0).optional();
const budget = z
  .strictObject({
    pages: count.describe("The most pages allowed."),
    tickets: count.describe("The most tickets allowed."),
    per: positiveDuration
      .optional()
      .describe("Applies the limit to every window of this length. Default: the whole period."),
    receiver: name.optional().describe("Counts only this receiver's notifications."),
  })
  .refine(({ pages, tickets }) => (pages ?? tickets) !== undefined, "needs `pages` or `tickets`");

const settings = z.strictObject({
  prometheus: service({}).optional().describe("The Prometheus, Thanos, Mimir or VictoriaMetrics to read."),
  since: positiveDuration.optional().describe("How far back to go. Default: 7d."),
  timezone: z
    .string()
    .refine(isZone, "expected a name of the IANA database, such as Europe/Berlin")
    .optional()
    .describe("The time zone of reports. Default: UTC."),
  budget: oneOrMore(budget).optional().describe("Limits on pages and tickets."),
  incidents: z.array(incident).optional().describe("Past incidents that the rules must catch."),
  accept_holes: positiveDuration
    .optional()
    .describe("The longest hole in the history that still allows a pass. Default: 5m."),
});

export const backtestKeys = {
  backtest: settings.optional().describe("The settings of `backtest`."),
};

export type BacktestSettings = z.output<typeof settings>;
export type Incident = z.output<typeof incident>;
export type Budget = z.output<typeof budget>;

export function readBacktestSettings({
  value: { backtest },
  near,
}: ConfigSection<typeof backtestKeys>): BacktestSettings | undefined {
  return backtest && { ...backtest, prometheus: withFiles(backtest.prometheus, near) };
}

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
    name,
    from: time.describe("When it began."),
    to: time.optional().describe("When it ended."),
    urgency: z.enum(["page", "ticket"]).optional().describe("By default, page. A page also does for a ticket."),
    within: positiveDuration
      .optional()
      .describe("From its start to the notification. By default until `to`, else the urgency's own `within`."),
    receiver: name.optional().describe("The receiver that must be told."),
    alert: name.optional().describe("The alert that must catch it."),
    labels: byLabel(labelText).optional().describe("Labels that the alert must have, such as the server's job."),
  })
  .refine(({ from, to }) => to === undefined || to > from, { path: ["to"], message: "must be later than `from`" });

const count = z.int().min(0).optional();
const budget = z
  .strictObject({
    pages: count.describe("The most pages. Repeats of one don't count."),
    tickets: count.describe("The most tickets."),
    per: positiveDuration.optional().describe("In any stretch of this length. By default, in the whole period."),
    receiver: name.optional().describe("Count only what this receiver gets."),
  })
  .refine(({ pages, tickets }) => (pages ?? tickets) !== undefined, "needs `pages` or `tickets`");

const settings = z.strictObject({
  prometheus: service({}).optional().describe("Prometheus, Thanos, Mimir or VictoriaMetrics, with any path prefix."),
  since: positiveDuration.optional().describe("How far back to go. By default, 7d."),
  timezone: z
    .string()
    .refine(isZone, "expected a name of the IANA database, such as Europe/Berlin")
    .optional()
    .describe("The zone of the hours in reports. By default, UTC."),
  budget: oneOrMore(budget).optional().describe("The command fails on more pages or tickets than this."),
  incidents: z.array(incident).optional().describe("Past incidents that the rules must catch."),
  accept_holes: positiveDuration
    .optional()
    .describe("A hole in the history of at most this length holds no pass back. By default, 5m."),
});

export const backtestKeys = {
  backtest: settings.optional().describe("Where the history is, and what the rules must do on it."),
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

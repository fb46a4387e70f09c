// The period from left to right: what is unknown, the incidents, each receiver's news, and each rule's alerts.

import { counted } from "../../base/counted.js";
import { DAY, HOUR, MINUTE } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { clip, joined, lengthOf, type Period } from "../../base/period.js";
import { listed } from "../../base/words.js";
import { offsetAt } from "../../prometheus/routing/zones.js";
import { type Content, html, type Markup } from "../html/markup.js";
import type { AlertRow, BacktestReport, NewsRow } from "./result.js";
import { howLong, when } from "./words.js";

const STEPS = [
  MINUTE,
  5 * MINUTE,
  15 * MINUTE,
  HOUR,
  3 * HOUR,
  6 * HOUR,
  12 * HOUR,
  DAY,
  2 * DAY,
  7 * DAY,
  28 * DAY,
  91 * DAY,
];
const MOST_TICKS = 8;
/** The period is drawn in this many steps. Events within one step are drawn as one, which bounds the page's size. */
const RESOLUTION = 500;

const periodOf = ({ from, to }: { from: string; to: string }): Period => ({
  from: Date.parse(from),
  to: Date.parse(to),
});

export function backtestTimeline(report: BacktestReport): Markup {
  const { timezone: zone, against } = report;
  const whole = periodOf({ from: report.since, to: report.until });
  const grain = lengthOf(whole) / RESOLUTION;
  const percent = (ms: number): number => Math.round((ms / lengthOf(whole)) * 10_000) / 100;
  const bar = (look: string, period: Period, about: string): Content => {
    const shown = clip(period, whole);
    const title = `${about}: ${howLong(lengthOf(shown))} from ${when(shown.from, zone)}`;
    const style = `left:${percent(shown.from - whole.from)}%;width:${percent(lengthOf(shown))}%`;
    return lengthOf(shown) >= 0 && html`<i class="${look}" style="${style}" title="${title}"></i>`;
  };
  const lane = (name: string, marks: Content[], look = "strong"): Content =>
    marks.some(Boolean) && html`<div class="lane ${look}"><span>${name}</span><div>${marks}</div></div>`;

  const dots = (news: NewsRow[] = []): Content[] =>
    [...groupBy(news, ({ at, urgency }) => `${Math.floor(Date.parse(at) / grain)} ${urgency}`).values()].map((some) => {
      const { at, urgency } = some[0]!;
      const title = `${counted(some.length, urgency ?? "notification")}, ${when(at, zone)}: ${listed(some.flatMap(({ alerts }) => alerts))}`;
      return html`<i class="dot ${urgency ?? "resolved"}" style="left:${percent(Date.parse(at) - whole.from)}%" title="${title}"></i>`;
    });
  const bars = (alerts: AlertRow[] = []): Content[] =>
    [...groupBy(alerts, ({ unheard, urgency }) => (unheard ? "held" : urgency === "page" ? "firing" : "pending"))]
      .sort(([a], [b]) => Number(b === "held") - Number(a === "held"))
      .flatMap(([look, some]) =>
        joined(
          some.map(({ firedAt: from, resolvedAt: to = report.until }) => periodOf({ from, to })),
          grain,
        ).map((period) => bar(look, period, look === "held" ? "Firing, and nobody was told" : "Firing")),
      );
  /** Each of ours, with the other version's below it. */
  const paired = <Row>(
    ours: Row[],
    theirs: Row[] = [],
    nameOf: (row: Row) => string,
    draw: (rows?: Row[]) => Content[],
  ): Content[] => {
    const [now, old] = [groupBy(ours, nameOf), groupBy(theirs, nameOf)];
    return [...new Set([...now.keys(), ...old.keys()])].map((name) => [
      lane(name, now.has(name) ? draw(now.get(name)) : [html`<em>nothing</em>`]),
      lane("before", draw(old.get(name)), "hold before"),
    ]);
  };

  const step = STEPS.find((one) => lengthOf(whole) / one <= MOST_TICKS) ?? STEPS.at(-1)!;
  const offset = offsetAt(zone, whole.from);
  const first = Math.ceil((whole.from + offset) / step) * step;
  const ticks = Array.from({ length: Math.ceil((whole.to - 15 * grain + offset - first) / step) }, (_, i) => {
    const at = first + i * step - offsetAt(zone, first + i * step - offset);
    const name = when(at, zone);
    return html`<i style="left:${percent(at - whole.from)}%">${step >= DAY ? name.slice(0, -6) : name.slice(0, 4) + name.slice(-5)}</i>`;
  });
  return html`
    <div class="timeline" style="--deadlines:0">
      <section>
        ${lane(
          "Unknown",
          report.unknown.slice(0, RESOLUTION).map((spot) => bar("blind", periodOf(spot), spot.message)),
        )}
        ${report.incidents.map((incident) => lane(incident.name, [bar("fault", periodOf(incident), incident.message)]))}
      </section>
      <section>${paired(report.news, against?.news, ({ receiver }) => receiver ?? "Pages and tickets", dots)}</section>
      <section>${paired(report.alerts, against?.alerts, ({ name }) => name, bars)}</section>
      <div class="lane"><span>${zone}</span><div class="ticks">${ticks}</div></div>
    </div>
    <p class="context">A dot is a notification, and a bar is an alert that fires. Red is a page, amber is a ticket or less, and grey reached nobody.</p>`;
}

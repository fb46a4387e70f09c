// One run along the chain, from top to bottom: fault, probe, rules, receivers. Lanes are boxes, so their text never shrinks.
import { SECOND } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { listed, roughly } from "../../base/words.js";
import type { Chart, ChartRange } from "../../check/result/chart.js";
import type { ScenarioResult } from "../result.js";
import { Axis } from "./axis.js";
import { type Content, html, type Markup } from "./markup.js";
import { plotLane } from "./plot.js";

const MOST_ALERTS = 6;
/** An alert that flaps for days, or fires for a thousand tools, is no clearer for more. */
const MOST_MARKS = 40;
/** Past this percentage of the width, a label stands to the left of its line. */
const FLIP = 70;

export function timeline(result: ScenarioResult): Markup {
  const axis = new Axis(result);
  const { chart, onset, lifted, duration } = result;
  const deadlines = new Set(result.expectations.flatMap(({ told }) => told?.within ?? []));
  const ticks = axis.ticks().map((at) => html`<i style="left:${axis.percent(at)}%">${axis.name(at)}</i>`);
  const marks = [...deadlines]
    .filter((within) => onset + within <= duration)
    .map((within) => ({ within, left: axis.percent(onset + within) }))
    // Each starts a row lower than those whose labels reach towards it, so that no line crosses a label.
    .sort((a, b) => (a.left > FLIP && b.left > FLIP ? b.left - a.left : a.left - b.left))
    .map(({ within, left }, i) => {
      const label = `deadline ${roughly(within * SECOND)}`;
      return html`<i class="deadline${left > FLIP && " flip"}" style="left:${left}%;--nth:${i}"><b>${label}</b></i>`;
    });
  const disturbances =
    chart?.disturbances ?? (lifted === undefined ? [] : [{ name: "fault", from: onset, to: lifted }]);
  const held = disturbances.flatMap(({ from, to }) => (to === undefined ? [] : { from, to }));
  return html`
    <div class="timeline" style="--deadlines:${Math.max(1, marks.length)}" role="group" aria-label="Timeline of ${result.name}">
      <div class="over">${held.map((stretch) => html`<i class="during" style="${axis.across(stretch)}"></i>`)}${marks}</div>
      ${disturbanceLanes(disturbances, axis)}
      ${chart && html`<section>${statusLanes(chart, axis)}</section>`}
      ${ruleLanes(result, axis)}
      <section>${receiverLanes(result, axis)}</section>
      <div class="lane ticks" aria-hidden="true"><span></span><div>${ticks}</div></div>
    </div>`;
}

function lane(name: Content, marks: Content, look = ""): Markup {
  return html`<div class="lane${look && ` ${look}`}"><span>${name}</span><div>${marks}</div></div>`;
}

/** Its title says in words what its colour and its place show. */
function bar(axis: Axis, look: string, word: string, stretch: ChartRange): Markup {
  const title = `${word}, ${axis.name(Math.max(0, stretch.from))} to ${axis.name(stretch.to)}`;
  return html`<i class="${look}" style="${axis.across(stretch)}" title="${title}">${word}</i>`;
}

function point(axis: Axis, look: string, word: string, at: number): Markup {
  return html`<i class="dot ${look}" style="left:${axis.percent(at)}%" title="${word} ${axis.name(at)}"></i>`;
}

function disturbanceLanes(disturbances: Chart["disturbances"], axis: Axis): Content {
  if (disturbances.length === 0) return undefined;
  const lanes = [...groupBy(disturbances, ({ name }) => name)].map(([name, same]) =>
    lane(
      name,
      same.map(({ from, to }) =>
        to === undefined ? point(axis, "change", "change", from) : bar(axis, "fault", "fault", { from, to }),
      ),
      "strong",
    ),
  );
  return html`<section>${lanes}</section>`;
}

function statusLanes({ statuses }: Chart, axis: Axis): Content {
  return Object.entries(statuses).map(([name, stretches]) => {
    const bars = stretches.map((stretch) => bar(axis, stretch.value ? "up" : "down", String(stretch.value), stretch));
    return lane(name, bars.length > 0 ? bars : html`<em>not checked</em>`, "status");
  });
}

function ruleLanes({ chart, alerts, duration }: ScenarioResult, axis: Axis): Content {
  const fired = groupBy(alerts, ({ name }) => name);
  const charted = chart?.rules ?? [];
  const others = [...fired.keys()].filter((name) => !charted.some((rule) => rule.name === name));
  const states = (name: string, blips: ChartRange[] = []): Content => {
    const intervals = fired.get(name) ?? [];
    const pending = [...blips, ...intervals.map(({ pendingAt, firedAt }) => ({ from: pendingAt, to: firedAt }))];
    const firing = intervals.map(({ firedAt, resolvedAt = duration }) => ({ from: firedAt, to: resolvedAt }));
    const bars = [
      ...merged(pending).map((stretch) => bar(axis, "pending", "pending", stretch)),
      ...merged(firing).map((stretch) => bar(axis, "firing", "firing", stretch)),
    ];
    const look = others.includes(name) ? "" : "strong";
    return [lane(name, bars.length > 0 ? bars : html`<em>never pending</em>`, look), holdLanes(chart, name, axis)];
  };
  const hidden = others.slice(MOST_ALERTS);
  const rest = [
    others.slice(0, MOST_ALERTS).map((name) => states(name)),
    hidden.length > 0 && lane("also fired", html`<em>${listed(hidden)}</em>`),
  ];
  return [
    charted.map(({ name, plots, blips }) => html`<section>${states(name, blips)}${plots.map(plotLane)}</section>`),
    others.length > 0 && html`<section>${rest}</section>`,
  ];
}

function holdLanes(chart: Chart | undefined, alert: string, axis: Axis): Content {
  const holds = groupBy(chart?.holds.filter((hold) => hold.alert === alert) ?? [], ({ kind, by, receiver }) => {
    const how = { inhibited: "inhibited by", muted: "muted by", inactive: "muted outside" }[kind];
    return `${how} ${listed(by)}${receiver === undefined ? "" : `, for ${receiver}`}`;
  });
  return [...holds].slice(0, MOST_ALERTS).map(([words, same]) => {
    const word = same[0]!.kind === "inhibited" ? "inhibited" : "muted";
    const bars = merged(same).map((stretch) => bar(axis, "held", word, stretch));
    return lane(words, bars, "hold");
  });
}

function merged(stretches: ChartRange[]): ChartRange[] {
  const joined: ChartRange[] = [];
  for (const { from, to } of stretches.toSorted((a, b) => a.from - b.from)) {
    const last = joined.at(-1);
    if (last && (from <= last.to || joined.length === MOST_MARKS)) last.to = Math.max(last.to, to);
    else if (to > Math.max(0, from)) joined.push({ from, to });
  }
  return joined;
}

/** A lane for each alert at each receiver. The words stand under the marks, so that they hide none. */
function receiverLanes({ notifications, expectations }: ScenarioResult, axis: Axis): Content {
  const sent = groupBy(notifications, ({ receiver }) => receiver);
  const wanted = expectations.flatMap(({ told, receiver }) => (told && receiver) ?? []);
  const receivers = [...new Set([...wanted, ...sent.keys()])];
  if (receivers.length === 0) return lane("receivers", html`<em>no notification</em>`);
  return receivers.map((receiver) => {
    const look = wanted.includes(receiver) ? "strong" : "";
    const alerts = [...groupBy(sent.get(receiver) ?? [], ({ alert }) => alert)];
    if (alerts.length === 0) return lane(receiver, html`<em>not notified</em>`, look);
    const lanes = alerts.slice(0, MOST_ALERTS).map(([alert, carried]) => {
      const messages = [...groupBy(carried, ({ at }) => at).values()].map((same) => {
        const { at, delivered, status } = same.find((one) => one.status === "firing") ?? same[0]!;
        return { at, word: !delivered ? "undelivered" : status === "firing" ? "notified" : "resolved" };
      });
      const points = messages
        .filter(({ at }) => at >= 0)
        .slice(0, MOST_MARKS)
        .map(({ at, word }) => point(axis, word, `${alert} ${word}`, at));
      const words = listed(messages.map(({ at, word }) => `${word} ${axis.name(at)}`));
      return lane(receiver, [points, html`<small><b>${alert}</b> ${words}</small>`], `sent ${look}`);
    });
    const hidden = alerts.slice(MOST_ALERTS).map(([alert]) => alert);
    return [lanes, hidden.length > 0 && lane(receiver, html`<em>also ${listed(hidden)}</em>`)];
  });
}

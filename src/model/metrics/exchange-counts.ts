// The loop over a recording's exchanges, which is most of the cost of measuring it.

import type { Exchanges } from "../recording.js";
import { exchangeAmount } from "./reader.js";
import type { ScrapedTarget, Scrapes } from "./scrapes.js";
import type { Track } from "./track.js";

/** The tracks that one kind of exchange feeds, and those that it only brings into being. */
export interface Feed {
  counted: Track[];
  held: Track[];
  touched: Track[];
  /** What goes with each such exchange, on average. */
  alongside: { track: Track; amount: number; share: number }[];
}

/**
 * Between one scrape or restart and the next, it doesn't matter when an exchange ends. So those of one kind are added up
 * first, and only a histogram, or a gauge that a scrape may see, takes them one by one.
 */
export function countExchanges(
  exchanges: Exchanges,
  feeds: (Feed | undefined)[],
  scrapes: Scrapes,
  targets: readonly ScrapedTarget[],
): void {
  if (!feeds.some(Boolean)) return;
  const { kind, start, end, responseBytes, weight } = exchanges;
  const observed = feeds.map((feed) => feed?.counted.filter(({ measure }) => measure !== "count") ?? []);
  const sums = new Float64Array(feeds.length);
  const met: number[] = [];
  for (let row = 0; row < kind.length; ) {
    const first = end[row]!;
    const slot = scrapes.slotOf(first);
    const isSeen = first < scrapes.until;
    const [from, to] = isSeen ? stretchAround(first, slot, scrapes, targets) : [first, first];
    for (; row < kind.length && end[row]! >= from && end[row]! <= to; row++) {
      const id = kind[row]!;
      const feed = feeds[id];
      if (feed === undefined) continue;
      const time = end[row]!;
      const began = start[row]!;
      const count = weight[row]!;
      const { held } = feed;
      if (began < from || count > 1 || !isSeen) for (let i = 0; i < held.length; i++) held[i]!.hold(began, time, count);
      else for (let i = 0; i < held.length; i++) held[i]!.touch(began, slot);
      if (!isSeen) continue;
      if (sums[id] === 0) met.push(id);
      sums[id]! += count;
      const tracks = observed[id]!;
      for (let i = 0; i < tracks.length; i++)
        tracks[i]!.record(time, slot, exchangeAmount(tracks[i]!, time - began, responseBytes[row]!), count);
    }
    for (const id of met.splice(0)) {
      const { counted, touched, alongside } = feeds[id]!;
      for (const track of counted) if (track.measure === "count") track.record(first, slot, 1, sums[id]!);
      for (const track of touched) track.touch(first, slot);
      for (const { track, amount, share } of alongside) track.record(first, slot, amount, share * sums[id]!);
      sums[id] = 0;
    }
  }
}

/** The first and last whole millisecond around `time` that are in its slot, and on its side of each restart. */
function stretchAround(
  time: number,
  slot: number,
  scrapes: Scrapes,
  targets: readonly ScrapedTarget[],
): [number, number] {
  let from = slot === 0 ? time : Math.max(0, Math.floor(scrapes.timeOf(slot - 2)) + 1);
  let to = slot === 0 ? -1 : Math.min(scrapes.timeOf(slot - 1), scrapes.until - 1);
  for (const { since } of targets) {
    if (since[slot]! <= time) from = Math.max(from, since[slot]!);
    else if (since[slot]! > time) to = Math.min(to, Math.ceil(since[slot]!) - 1);
  }
  return [Math.min(from, time), Math.max(to, time)];
}

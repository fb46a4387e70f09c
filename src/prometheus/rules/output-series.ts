// The series that rules write.
import { countUpTo } from "../../base/count-up-to.js";
import { memo } from "../../base/memo.js";
import { labelKey } from "../promql/labels.js";
import type { Labels, Series } from "../promql/series.js";

export interface Sample {
  labels: Labels;
  value: number;
}

interface Track extends Series {
  staleAt: number[];
  length: number;
}

function doubled(entries: Float64Array): Float64Array {
  const larger = new Float64Array(2 * entries.length);
  larger.set(entries);
  return larger;
}

/** One rule's output, an evaluation at a time. A series that it stops writing gets a staleness marker. */
export class OutputSeries {
  private readonly tracks = new Map<string, Track>();
  private live: Track[] = [];

  write(at: number, samples: Sample[]): void {
    const live = samples.map(({ labels, value }) => {
      const track = this.trackOf(labels);
      if (track.length === track.times.length)
        [track.times, track.values] = [doubled(track.times), doubled(track.values)];
      track.times[track.length] = at;
      track.values[track.length++] = value;
      return track;
    });
    for (const track of this.live) if (track.times[track.length - 1] !== at) track.staleAt.push(at);
    this.live = live;
  }

  series(): Series[] {
    return [...this.tracks.values()].map(({ labels, times, values, staleAt, length }) => ({
      labels,
      times: times.subarray(0, length),
      values: values.subarray(0, length),
      staleAt,
    }));
  }

  private trackOf(labels: Labels): Track {
    const key = labelKey(labels);
    if (!this.tracks.has(key)) {
      this.tracks.set(key, { labels, times: new Float64Array(8), values: new Float64Array(8), staleAt: [], length: 0 });
    }
    return this.tracks.get(key)!;
  }
}

/** As they were when nothing after `last` had been written. Shared times stay shared. */
export function until(series: readonly Series[], last: number): Series[] {
  const timesOf = memo((times: Float64Array) => times.subarray(0, countUpTo(times, last)));
  return series.map(({ labels, times: all, values, staleAt }) => {
    const times = timesOf(all);
    return { labels, times, values: values.subarray(0, times.length), staleAt: staleAt?.filter((at) => at <= last) };
  });
}

export function delayed(series: readonly Series[], delay: number): Series[] {
  const timesOf = memo((times: Float64Array) => {
    const later = new Float64Array(times.length);
    for (let i = 0; i < later.length; i++) later[i] = times[i]! + delay;
    return later;
  });
  return series.map(({ labels, times, values, staleAt }) => ({
    labels,
    times: timesOf(times),
    values,
    staleAt: staleAt?.map((time) => time + delay),
  }));
}

/** The first time at which `second` has a sample and `first`, under the same labels, already has something else. */
export function firstClash(first: Series, second: Series): number | undefined {
  const taken = new Map<number, number | undefined>(first.staleAt?.map((time) => [time, undefined]));
  for (const [i, time] of first.times.entries()) taken.set(time, first.values[i]);
  return second.times.find((time, i) => taken.has(time) && !Object.is(taken.get(time), second.values[i]));
}

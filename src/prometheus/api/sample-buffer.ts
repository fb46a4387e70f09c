import type { Period } from "../../base/period.js";
import type { Labels, Series } from "../promql/series.js";

const bytesOf = ({ buffer, byteOffset, byteLength }: Float64Array): Buffer =>
  Buffer.from(buffer, byteOffset, byteLength);

/** Gathers the samples that lie in a period, one series after another. Series with equal times share them. */
export class SampleBuffer {
  #times: Float64Array = new Float64Array(4096);
  #values: Float64Array = new Float64Array(4096);
  #length = 0;
  #staleAt: number[] = [];
  #isInOrder = true;
  readonly #shared = new Map<string, Float64Array[]>();

  constructor(readonly period: Period) {}

  add(time: number, value: number): void {
    if (time <= this.period.from || time > this.period.to) return;
    const at = this.#length++;
    if (at === this.#times.length) this.#grow();
    if (at > 0 && time <= this.#times[at - 1]!) this.#isInOrder = false;
    this.#times[at] = time;
    this.#values[at] = value;
  }

  /** Adds a staleness marker. */
  mark(time: number): void {
    if (time > this.period.from && time <= this.period.to) this.#staleAt.push(time);
  }

  /** What was added since the last call, if anything was. */
  take(labels: Labels): Series | undefined {
    if (!this.#isInOrder) this.#sort();
    const [length, staleAt] = [this.#length, this.#staleAt.sort((a, b) => a - b)];
    [this.#length, this.#staleAt] = [0, []];
    if (length + staleAt.length === 0) return undefined;
    return {
      labels,
      times: this.#share(this.#times.subarray(0, length)),
      values: this.#values.slice(0, length),
      staleAt,
    };
  }

  #share(times: Float64Array): Float64Array {
    const key = `${times.length} ${times[0]} ${times.at(-1)}`;
    const alike = this.#shared.get(key) ?? [];
    const same = alike.find((other) => bytesOf(other).equals(bytesOf(times)));
    if (same) return same;
    this.#shared.set(key, alike);
    alike.push(times.slice());
    return alike.at(-1)!;
  }

  #grow(): void {
    const doubled = (entries: Float64Array): Float64Array => {
      const larger = new Float64Array(2 * entries.length);
      larger.set(entries);
      return larger;
    };
    [this.#times, this.#values] = [doubled(this.#times), doubled(this.#values)];
  }

  /** Chunks overlap where a store keeps copies of them, or took samples out of order. */
  #sort(): void {
    const samples = new Map<number, number>();
    for (let i = this.#length - 1; i >= 0; i--) samples.set(this.#times[i]!, this.#values[i]!);
    [this.#length, this.#isInOrder] = [0, true];
    for (const time of Float64Array.from(samples.keys()).sort()) this.add(time, samples.get(time)!);
  }
}

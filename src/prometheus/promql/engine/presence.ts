import type { Column } from "../column.js";
import { zeros } from "./scratch.js";

export function everyStep(count: number): Uint8Array {
  return zeros(Uint8Array, count).fill(1);
}

export function isEverPresent({ present }: Column): boolean {
  return present.includes(1);
}

export function both(a: Uint8Array, b: Uint8Array): Uint8Array {
  if (a === b) return a;
  const result = zeros(Uint8Array, a.length);
  for (let i = 0; i < result.length; i++) result[i] = a[i]! & b[i]!;
  return result;
}

export function except(a: Uint8Array, b: Uint8Array): Uint8Array {
  const result = zeros(Uint8Array, a.length);
  for (let i = 0; i < result.length; i++) result[i] = a[i]! & ~b[i]!;
  return result;
}

/** The steps at which any of the columns is present. */
export function anyPresent(columns: readonly Column[], count: number): Uint8Array {
  const first = columns[0]?.present;
  if (first && columns.every(({ present }) => present === first)) return first;
  const result = zeros(Uint8Array, count);
  for (const { present } of columns) for (let i = 0; i < count; i++) result[i]! |= present[i]!;
  return result;
}

export function onlyAt({ labels, values }: Column, present: Uint8Array): Column {
  return { labels, values, present };
}

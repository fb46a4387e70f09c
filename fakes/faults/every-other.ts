import type { Exchange } from "../exchange.js";

/** True the first, third and fifth time that it is asked about a caller. Each has its own turn, so that none is spared. */
export function everyOther(): (exchange: Exchange) => boolean {
  const resting = new Set<string>();
  return ({ caller: { name } }) => !resting.delete(name) && Boolean(resting.add(name));
}

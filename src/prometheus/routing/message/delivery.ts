import type { Delivery } from "../config.js";

const rank = ({ delivered, problem }: Delivery): number => (delivered ? (problem ? 1 : 2) : 0);

/** A receiver is told if any of its integrations delivers. It is shown the text of all that do. */
export function bestDelivery(deliveries: Delivery[]): Delivery | undefined {
  if (deliveries.length < 2) return deliveries[0];
  const best = deliveries.reduce((one, other) => (rank(other) > rank(one) ? other : one));
  const texts = deliveries.flatMap(({ text }) => (text ? [text] : []));
  return texts.length > 0 ? { ...best, text: Object.assign({}, ...texts) } : best;
}

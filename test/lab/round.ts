// One minute of the servers' firedrill.yaml, played without the waits between requests.
import { setTimeout as sleep } from "node:timers/promises";

export const ORDER_CALLS = 9;
const OTHER_CALLS = 3;
/** With the first scrape, these are the `background`. */
const HEALTH_CHECKS = ["/healthz", "/readyz", "/healthz", "/readyz", "/healthz"];

const textAt = (url) =>
  fetch(url).then(
    (response) => response.text(),
    () => undefined,
  );

/** The text of each exporter, or undefined for one that is down. */
async function scrape({ metricsUrls }) {
  const texts = Object.entries(metricsUrls).map(async ([exporter, url]) => [exporter, await textAt(url)]);
  return Object.fromEntries(await Promise.all(texts));
}

/** Gives the scrapes before and after, and the distinct ways in which the calls to the first tool ended. */
export async function playRound(lab, agent, calls = {}) {
  const { tool = "get_order", args = () => ({ id: "1" }), options = () => ({}), meanwhile, afterwards } = calls;
  const { orders = ORDER_CALLS, others = OTHER_CALLS } = calls;
  const call = (name, values, own) =>
    agent.client.callTool({ name, arguments: values }, undefined, own).then(
      ({ isError, content }) => (isError ? `isError: ${content[0].text.replaceAll("\n", " ")}` : "ok"),
      (error) => String(error.code ?? error.message),
    );
  const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

  await agent.settled();
  const before = await scrape(lab);
  await times(others, () => call("opening_hours", {}));
  await agent.settled();
  const [outcomes] = await Promise.all([times(orders, (index) => call(tool, args(index), options())), meanwhile?.()]);
  await agent.settled();
  await afterwards?.();
  // One after another, so that the server has also finished any call whose caller has gone.
  for (const path of HEALTH_CHECKS) await Promise.all([textAt(lab.origin + path), sleep(30)]);
  return { before, after: await scrape(lab), outcomes: [...new Set(outcomes)].sort().join("\n") };
}

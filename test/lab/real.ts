// What a real server counts for each fault.
import { parseExposition } from "../../src/prometheus/scrape/exposition.js";
import { connectAgent } from "./agent.js";
import { comparedAs } from "./counts.js";
import { playRound } from "./round.js";

/** Causes a fault for a new agent, and gives the round that was played under it. */
export async function experiment(lab, fault) {
  const agent = await connectAgent(lab);
  let played = {};
  try {
    await fault.cause(lab, async (calls) => (played = await playRound(lab, agent, calls)), agent);
  } finally {
    await agent.client.close();
  }
  return played;
}

export function realCounts({ before, after }, families, fault) {
  const all = {};
  function add(text, sign) {
    const sampled = [...parseExposition({ file: "scrape", text }).values()].flatMap(({ series }) => series);
    for (const { name, labels, value } of sampled) {
      const key = comparedAs(name, labels, families, fault);
      if (key) all[key] = (all[key] ?? 0) + sign * value;
    }
  }
  for (const [exporter, text] of Object.entries(after)) {
    if (text === undefined) continue;
    all[`up{job="mcp-${exporter}"}`] = 1;
    add(text, 1);
    add(before[exporter], -1);
  }
  return Object.fromEntries(Object.entries(all).filter(([, rise]) => rise !== 0));
}

/** An exporter's scrape after a round, less what it had counted before: the model takes a sample's traffic for the usual. */
export function sampleOf({ before, after }, exporter) {
  const COUNT = /^(\w+_(?:total|count|sum|bucket)(?:\{.*\})?) (\S+)$/gm;
  const earlier = new Map([...before[exporter].matchAll(COUNT)].map(([, series, value]) => [series, value]));
  return after[exporter].replace(COUNT, (_, series, value) => `${series} ${value - (earlier.get(series) ?? 0)}`);
}

// What a real server counts for each fault.
import { parseExposition } from "../../src/prometheus/scrape/exposition.js";
import { connectAgent } from "./agent.js";
import { comparedAs } from "./counts.js";
import { playRound } from "./round.js";

/** Causes a fault for a new agent, and gives the round that was played under it. */
export async function experiment(lab, fault) {
  await fault.prepare?.(lab);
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

import { attemptInto } from "../../base/attempt.js";
import type { Problem } from "../../base/problem.js";
import { readCatalog } from "../../mcp/catalog/catalog-file.js";
import { findSelectors } from "../../prometheus/promql/reads.js";
import { loadRouting } from "../../prometheus/routing/load.js";
import { findProducers } from "../../prometheus/rules/dependencies.js";
import { inspectRules } from "../../prometheus/rules/load.js";
import type { Exposition, SampledFamily } from "../../prometheus/scrape/exposition.js";
import { rateSchema } from "../../setup/config/world.js";
import type { Ask } from "./ask.js";
import { assumedMetrics } from "./assumed-section.js";
import type { MonitoringFiles } from "./discover.js";
import { comment, entry, GUESS, inline } from "./draft.js";
import { sampledLatency, sampledMetrics } from "./metrics-section.js";
import { targetSection } from "./target-section.js";
import { urgencySection } from "./urgency-section.js";

interface Draft {
  text: string;
  /** Why some of the files that were found are not in it. */
  problems: Problem[];
}

const HEADING = [
  "# yaml-language-server: $schema=node_modules/mcp-firedrill/schemas/firedrill.schema.json",
  comment("How mcp-firedrill tests your monitoring. Paths are relative to this file."),
  comment("What is marked as a guess earns no pass. Check it, and then remove the mark."),
      comment("baseline: firedrill.baseline.yaml"),
    ],
  ];
  const text = sections
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join("\n")}\n`)
    .join("\n");
  return { text, problems };
}

function untestedRoutes(broken: string | undefined): string[] {
  const why = broken ? "This file doesn't load. Until it is back" : "No Alertmanager config was found. Without one";
  return [
    comment(`${why}, an alert counts when it fires, and routes are not tested.`),
    comment(entry("alertmanager", broken ?? "alertmanager.yml")),
  ];
}

async function trafficSection(sample: Exposition | undefined, ask: Ask): Promise<string[]> {
  const check = (answer: string): string | undefined => rateSchema.safeParse(answer).error?.issues[0]?.message;
  const rate = await ask({ text: "How many tool calls does the server get when it is well?", guess: "2/s", check });
  const latency = sample && sampledLatency(sample);
  return [
    comment("The healthy load. Thresholds on counts and on latency depend on it."),
    "traffic:",
    entry("rate", rate.value, rate.isGuess && "tool calls, as 2/s or 30/m", "  "),
    entry("latency", `${latency ?? 80}ms`, !latency && "a typical call's", "  "),
  ];
}

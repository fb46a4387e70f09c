import { roughly } from "../../base/words.js";
import { onsetTime } from "../../check/judge/alerts.js";
import type { RunRecord } from "../../check/judge/record.js";
/** A moment in a run, for people: "4m after the fault began". */
export function when(at: number, record: RunRecord): string {
  const { start, plan } = record;
  if (at <= start) return "from the start";
  if (plan.disturbances.length === 0) return `${roughly(at - start)} into the run`;
  const onset = plan.disturbances.some(({ kind }) => kind === "fault") ? "the fault began" : "the change";
  const since = at - onsetTime(record);
  return `${roughly(Math.abs(since))} ${since < 0 ? "before" : "after"} ${onset}`;
}

import { describeProblems, type MonitoringFinding } from "../../report/findings.js";
import { monitoringProblems } from "../rules/problems.js";

export type Finding = MonitoringFinding;

export function findingsOf(...[config, loaded]: Parameters<typeof monitoringProblems>): Finding[] {
  return describeProblems(monitoringProblems(config, loaded), config);
}

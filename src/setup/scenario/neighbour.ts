import { labelValue } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Plan } from "./plan.js";

/** Its value of each label that tells servers apart. */
export const NEIGHBOUR = "neighbour";

export function isNeighbours(labels: Labels, { neighbour }: Plan): boolean {
  return neighbour?.labels.some((name) => labelValue(labels, name) === NEIGHBOUR) ?? false;
}

export function isOtherServers(labels: Labels, { server }: Plan): boolean {
  return server?.othersLabels.some(([name, value]) => labelValue(labels, name) === value) ?? false;
}

import { labelValue } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Plan } from "./plan.js";

/** Its value of each label that tells servers apart. */
export const NEIGHBOUR = "neighbour";

export function isNeighbours(labels: Labels, { neighbour }: Plan): boolean {
  return neighbour?.labels.some((name) => labelValue(labels, name) === NEIGHBOUR) ?? false;
}

const borne = (labels: Labels, marks: [string, string][] = []): string[] =>
  marks.flatMap(([name, value]) => (labelValue(labels, name) === value ? name : []));

/** A rule may give an alert a label, such as `team`, that another server's targets have. Our own `job` outweighs it. */
export function isOtherServers(labels: Labels, { server }: Plan): boolean {
  return borne(labels, server?.othersLabels).length > 0 && !borne(labels, server?.ownLabels).includes("job");
}

/** An alert that bears the marks of two servers must not be left by each to the other. */
export function isOnlyOtherServers(labels: Labels, { server }: Plan): boolean {
  const theirs = borne(labels, server?.othersLabels);
  return theirs.includes("job") || (theirs.length > 0 && borne(labels, server?.ownLabels).length === 0);
}

// What we take from a Grafana dashboard, whichever schema it has.
import { z } from "zod";
import { HOUR, parseDuration } from "../../base/duration.js";
import type { Place } from "../../base/problem.js";

interface Query {
  text: string;
  place: Place;
}

export interface Panel {
  title: string;
  place: Place;
  queries: Query[];
}

export type Variable = z.output<typeof variableSchema>;

export interface Dashboard {
  panels: Panel[];
  variables: Variable[];
  /** The time range that it opens with, in milliseconds. */
  range: number;
}

export const variableSchema = z.object({
  name: z.string(),
  type: z.string().nullish(),
  query: z.union([z.string(), z.object({ query: z.string().nullish() }).transform(({ query }) => query)]).nullish(),
  current: z
    .object({
      value: z
        .union([z.string(), z.array(z.string())])
        .nullish()
        .catch(null),
    })
    .nullish(),
  multi: z.boolean().nullish(),
  includeAll: z.boolean().nullish(),
  allValue: z.string().nullish(),
});

export function rangeFrom(from: string | null | undefined): number {
  return parseDuration(from?.replace("now-", "") ?? "") ?? 6 * HOUR;
}

// A Grafana dashboard, as far as its Prometheus queries go.
import { z } from "zod";
import type { Located, Path } from "../../base/document.js";
import { HOUR, parseDuration } from "../../base/duration.js";
import type { Place } from "../../base/problem.js";
import { validate } from "../../base/validate.js";

interface Query {
  text: string;
  place: Place;
}

export interface Panel {
  title: string;
  place: Place;
  queries: Query[];
}

export type Variable = z.output<typeof variable>;

export interface Dashboard {
  panels: Panel[];
  variables: Variable[];
  /** The time range that it opens with, in milliseconds. */
  range: number;
}

const panel = z.object({
  title: z.string().nullish(),
  type: z.string().nullish(),
  targets: z.array(z.object({ expr: z.string().nullish(), hide: z.boolean().nullish() })).nullish(),
  get panels() {
    return z.array(panel).nullish();
  },
});

const variable = z.object({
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

const schema = z.object({
  panels: z.array(panel).nullish(),
  rows: z.array(panel).nullish(),
  templating: z.object({ list: z.array(variable).nullish() }).nullish(),
  time: z.object({ from: z.string().nullish() }).nullish(),
});

/** Grafana's API wraps a dashboard in `dashboard`. A collapsed row holds its panels, as did every row once. */
export function readDashboard(located: Located): Dashboard {
  const isWrapped = typeof located.value === "object" && located.value !== null && "dashboard" in located.value;
  const { value, placeOf } = validate(located, schema, isWrapped ? ["dashboard"] : []);
  const flatten = (panels: z.output<typeof panel>[] | null | undefined, path: Path): Panel[] =>
    (panels ?? []).flatMap(({ title, type, targets, panels: inner }, i) => {
      if (inner || type === "row") return flatten(inner, [...path, i, "panels"]);
      const queries = (targets ?? []).flatMap(({ expr, hide }, j) =>
        expr && !hide ? { text: expr, place: placeOf([...path, i, "targets", j, "expr"]) } : [],
      );
      return { title: title ?? "", place: placeOf([...path, i, "title"]), queries };
    });
  return {
    panels: [...flatten(value.panels, ["panels"]), ...flatten(value.rows, ["rows"])],
    variables: value.templating?.list ?? [],
    range: parseDuration(value.time?.from?.replace("now-", "") ?? "") ?? 6 * HOUR,
  };
}

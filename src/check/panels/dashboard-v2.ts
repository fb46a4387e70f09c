// Grafana's V2 schema: the panels are `elements`, and a layout refers to those that are shown.
import { z } from "zod";
import type { Located, Path } from "../../base/document.js";
import { validate } from "../../base/validate.js";
import { type Dashboard, rangeFrom, type Variable, variableSchema } from "./dashboard-parts.js";

const kindOf = <Spec extends z.ZodType>(spec: Spec) => z.object({ kind: z.string().nullish(), spec });

const query = kindOf(
  z.object({
    hidden: z.boolean().nullish(),
    query: kindOf(z.object({ expr: z.string().nullish() }).nullish()).nullish(),
  }),
);

const element = kindOf(
  z.object({
    title: z.string().nullish(),
    data: kindOf(z.object({ queries: z.array(query).nullish() })).nullish(),
  }),
);

/** A query that was once a plain string is kept under a key of its own. */
const variableQuery = z.object({ query: z.string().nullish(), __legacyStringValue: z.string().nullish() });

const variable = kindOf(
  variableSchema.extend({
    query: z
      .union([z.string(), kindOf(variableQuery).transform(({ spec }) => spec.query ?? spec.__legacyStringValue)])
      .nullish(),
    // A switch has a bare value.
    current: z.union([z.string().transform((value) => ({ value })), variableSchema.shape.current]).optional(),
  }),
).transform(({ kind, spec }): Variable => ({ ...spec, type: kind?.replace(/Variable$/, "").toLowerCase() }));

/** A layout, or a row, a tab or an item in one. */
const part = z.object({
  spec: z.object({
    element: z.object({ name: z.string() }).nullish(),
    variables: z.array(variable).nullish(),
    get layout() {
      return part.nullish();
    },
    get items() {
      return z.array(part).nullish();
    },
    get rows() {
      return z.array(part).nullish();
    },
    get tabs() {
      return z.array(part).nullish();
    },
  }),
});

const schema = z.object({
  elements: z.record(z.string(), element),
  layout: part,
  variables: z.array(variable).nullish(),
  timeSettings: z.object({ from: z.string().nullish() }).nullish(),
});

type Part = z.output<typeof part>;

export function readDashboardV2(located: Located, base: Path): Dashboard {
  const { value, placeOf } = validate(located, schema, base);
  const parts = flatten(value.layout);
  const shown = new Set(parts.map(({ element }) => element?.name));
  const panels = Object.entries(value.elements)
    .filter(([name]) => shown.has(name))
    .map(([name, { spec }]) => {
      const path = ["elements", name, "spec"];
      const queries = (spec.data?.spec.queries ?? []).flatMap(({ spec: { hidden, query } }, i) => {
        const text = query?.spec?.expr;
        const place = () => placeOf([...path, "data", "spec", "queries", i, "spec", "query", "spec", "expr"]);
        return text && !hidden ? { text, place: place() } : [];
      });
      return { title: spec.title ?? "", place: placeOf([...path, "title"]), queries };
    });
  return {
    panels,
    variables: [value, ...parts].flatMap(({ variables }) => variables ?? []),
    range: rangeFrom(value.timeSettings?.from),
  };
}

function flatten({ spec }: Part): Part["spec"][] {
  const inner = [spec.layout ?? [], spec.items ?? [], spec.rows ?? [], spec.tabs ?? []].flat();
  return [spec, ...inner.flatMap(flatten)];
}

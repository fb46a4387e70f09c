// A Grafana dashboard, as far as its Prometheus queries go.
import { z } from "zod";
import { valueAt } from "../../base/as-meant.js";
import type { Located, Path } from "../../base/document.js";
import { validate } from "../../base/validate.js";
import { type Dashboard, type Panel, rangeFrom, variableSchema } from "./dashboard-parts.js";
import { readDashboardV2 } from "./dashboard-v2.js";

const panel = z.object({
  title: z.string().nullish(),
  type: z.string().nullish(),
  targets: z.array(z.object({ expr: z.string().nullish(), hide: z.boolean().nullish() })).nullish(),
  get panels() {
    return z.array(panel).nullish();
  },
});

const schema = z.object({
  panels: z.array(panel).nullish(),
  rows: z.array(panel).nullish(),
  templating: z.object({ list: z.array(variableSchema).nullish() }).nullish(),
  time: z.object({ from: z.string().nullish() }).nullish(),
});

/** Bare; from Grafana's older API; a resource; a resource in the operator's GrafanaManifest. */
const WRAPPERS: Path[] = [[], ["dashboard"], ["spec"], ["spec", "template", "spec"]];

export function readDashboard(located: Located): Dashboard {
  const has = (base: Path, key: string): boolean => valueAt(located.value, [...base, key]) !== undefined;
  const base = WRAPPERS.find((path) => ["elements", "panels", "rows"].some((key) => has(path, key))) ?? [];
  return has(base, "elements") ? readDashboardV2(located, base) : readClassic(located, base);
}

/** A collapsed row holds its panels, as did every row once. */
function readClassic(located: Located, base: Path): Dashboard {
  const { value, placeOf } = validate(located, schema, base);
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
    range: rangeFrom(value.time?.from),
  };
}

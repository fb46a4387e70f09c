// What a run's panels show stays in the cache too. To draw one takes every series and every rule.

import { deserialize, serialize } from "node:v8";
import type { Cache } from "../../base/cache.js";
import { readEntry, writeEntry } from "../../base/cache-entry.js";
import { exactText } from "../../base/exact-text.js";
import type { Matcher } from "../../prometheus/promql/matchers.js";
import type { Series } from "../../prometheus/promql/series.js";
import { Store } from "../../prometheus/promql/store.js";
import type { RuleSetResult } from "../../prometheus/rules/evaluate.js";
import type { Panels } from "../panels/panels.js";
import type { KeptAlerts } from "./kept-alerts.js";

interface Kept {
  views: ReturnType<Panels["view"]>;
  /** The name of each series that was asked for, and what decided those series. */
  read: [name: string, signature: string | undefined][];
}

/** The same panels, drawn again only if a series that they asked for may have changed. */
export function keptPanels(panels: Panels, alerts: KeptAlerts, cache: Cache): Panels {
  const view: Panels["view"] = (plan, start, ...sides) => {
    const drawn = panels.inputsOf(plan);
    const keys = sides.map((side) => alerts.keyOf(side));
    const inputs = drawn && !keys.includes(undefined) ? exactText([drawn, start, keys]) : undefined;
    if (inputs === undefined) return panels.view(plan, start, ...sides);
    const entry = cache.entry(`panels ${inputs}`);
    const stored = readEntry(entry);
    const kept: Kept | undefined = stored && deserialize(stored);
    if (kept?.read.every(([name, signature]) => signature && alerts.signatureOf(name) === signature)) return kept.views;

    const names = new Set<string | undefined>();
    const noting = ({ store }: Pick<RuleSetResult, "store">) => ({ store: new NotingStore(store, names) });
    const views = panels.view(plan, start, noting(sides[0]), noting(sides[1]));
    if (!names.has(undefined)) {
      const read = [...names].map((name): Kept["read"][number] => [name!, alerts.signatureOf(name!)]);
      writeEntry(entry, serialize({ views, read } satisfies Kept));
    }
    return views;
  };
  return { ...panels, view };
}

/** Notes the name that each selector asks for, or undefined for one that fixes none. */
class NotingStore extends Store {
  constructor(
    store: Store,
    private readonly names: Set<string | undefined>,
  ) {
    super([], store);
  }

  override select(matchers: readonly Matcher[]): Series[] {
    this.names.add(matchers.find(({ name, op }) => name === "__name__" && op === "=")?.value);
    return super.select(matchers);
  }
}

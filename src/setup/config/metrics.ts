// Turns `profiles` and `metrics` into families, and holds them to the sample.

import type { Located } from "../../base/document.js";
import { InputError, type Problem } from "../../base/problem.js";
import type { Metrics } from "../../model/metrics/metrics.js";
import { OTEL } from "../../model/metrics/otel.js";
import { REFERENCE } from "../../model/metrics/reference.js";
import { compileRegex } from "../../prometheus/promql/regex.js";
import type { Exposition } from "../../prometheus/scrape/exposition.js";
import { declaredFamily, faultsOf } from "./family.js";
import { contradictions, fitToSample } from "./sample.js";
import type { ConfigFile } from "./schema.js";

export const PROFILES = { reference: REFERENCE, otel: OTEL };

export function chosenProfiles({ profiles, metrics }: ConfigFile): (keyof typeof PROFILES)[] {
  return [...new Set(profiles ?? (metrics ? [] : (["reference"] as const)))];
}

export function resolveFamilies(
  { value: written, placeOf }: Located<ConfigFile>,
  sample: Exposition | undefined,
): Pick<Metrics, "families" | "unmodelled"> {
  const problems: Problem[] = [];
  const own = Object.entries(written.metrics ?? {}).map(([name, declaration]) => {
    const family = declaredFamily(name, declaration);
    const faults = [
      ...faultsOf(family, declaration, !!sample),
      ...(sample ? contradictions(family, declaration, sample) : []),
    ];
    problems.push(...faults.map(({ path, ...problem }) => ({ ...placeOf(["metrics", name, ...path]), ...problem })));
    return family;
  });
  if (problems.length > 0) throw new InputError(problems);

  const shipped = chosenProfiles(written)
    .flatMap((profile) => PROFILES[profile])
    .filter(({ name }) => !own.some((family) => family.name === name));
  if (!sample) return { families: [...shipped, ...own], unmodelled: [] };

  const families = [...shipped, ...own].flatMap((family) => fitToSample(family, sample, own.includes(family)) ?? []);
  // A summary's quantiles depend on the exporter's own sliding window.
  const whole = new Set(families.filter(({ type }) => type !== "summary").map(({ name }) => name));
  const unrelated = (written.unrelated ?? []).map(globRegex);
  const unmodelled = [...sample.keys()].filter(
    (name) => name !== "up" && !whole.has(name) && !unrelated.some((glob) => glob.test(name)),
  );
  return { families, unmodelled };
}

export function globRegex(glob: string): ReturnType<typeof compileRegex> {
  const parts = glob.split("*").map((part) => part.replace(/[\\^$.+?()[\]{}|]/g, "\\$&"));
  return compileRegex(parts.join(".*"));
}

// Turns `profiles` and `metrics` into families, and holds them to the sample.

import type { Located } from "../../base/document.js";
import { InputError, type Problem } from "../../base/problem.js";
import type { Metrics } from "../../model/metrics/metrics.js";
import { OTEL } from "../../model/metrics/otel.js";
import { MONITOR, REFERENCE } from "../../model/metrics/reference.js";
import type { Exposition } from "../../prometheus/scrape/exposition.js";
import { declaredFamily, faultsOf } from "./family.js";
import { globRegex } from "./glob.js";
import { contradictions, fitToSample } from "./sample.js";
import type { ConfigFile } from "./schema.js";

export const PROFILES = { reference: REFERENCE, otel: OTEL, monitor: MONITOR };

export function chosenProfiles({ profiles, metrics }: ConfigFile): (keyof typeof PROFILES)[] {
  return [...new Set(profiles?.map(({ name }) => name) ?? (metrics ? [] : (["reference"] as const)))];
}

export function resolveFamilies(
  { value: written, placeOf }: Located<ConfigFile>,
  sample: Exposition | undefined,
): Pick<Metrics, "families" | "unmodelled" | "unrelated"> {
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

  const shipped = [...new Set(chosenProfiles(written).flatMap((profile) => PROFILES[profile]))].filter(
    ({ name }) => !own.some((family) => family.name === name),
  );
  if (!sample) return { families: [...shipped, ...own], unmodelled: [] };

  const families = [...shipped, ...own].flatMap((family) => fitToSample(family, sample, own.includes(family)) ?? []);
  // A summary's quantiles depend on the exporter's own sliding window.
  const whole = new Set(families.filter(({ type }) => type !== "summary").map(({ name }) => name));
  const globs = (written.unrelated ?? []).map(globRegex);
  const isUnrelated = (name: string): boolean => globs.some((glob) => glob.test(name));
  const rest = [...sample.keys()].filter((name) => name !== "up" && !whole.has(name));
  return { families, unmodelled: rest.filter((name) => !isUnrelated(name)), unrelated: rest.filter(isUnrelated) };
}

// What a config says of the families, as something that a calibration can test.

import { ownValue } from "../../base/own-value.js";
import type { Family } from "../../model/metrics/family.js";
import { fieldNamedBy } from "../../model/metrics/fields.js";
import type { Metrics } from "../../model/metrics/metrics.js";
import { type Exposition, sampledBuckets, sampledLabelValues } from "../../prometheus/scrape/exposition.js";
import type { Declaration } from "../../setup/config/declaration.js";
import { declaredFamily } from "../../setup/config/family.js";
import { globRegex } from "../../setup/config/glob.js";
import { PROFILES } from "../../setup/config/metrics.js";
import { withOtherTraffic } from "../../setup/config/other-traffic.js";
import { contradictions, fitToSample } from "../../setup/config/sample.js";
import type { ConfigFile } from "../../setup/config/schema.js";
import { DEFAULT_RATE } from "../../setup/config/world.js";
import { isPlatformMetric } from "../rules/platform.js";
import type { Claims } from "./calibration.js";
import type { Claim } from "./family-result.js";

type ProfileName = keyof typeof PROFILES;

/** Those that the user stated. With no `metrics` either, that is the reference, if the server has any of it. */
export function statedProfiles({ profiles, metrics }: ConfigFile, scrape: Exposition): ProfileName[] {
  const isReference =
    !metrics && PROFILES.reference.some((family) => fitToSample(family, scrape, false)?.labels.server);
  return profiles?.filter(({ guess }) => !guess).map(({ name }) => name) ?? (isReference ? ["reference"] : []);
}

/** As they would stand with the new scrape for their sample. */
export function claimsOnScrape(file: ConfigFile, scrape: Exposition): Claims {
  const own = Object.entries(file.metrics ?? {}).map(([name, declaration]) => {
    const family = declaredFamily(name, declaration);
    return fitToSample(family, scrape, true) ?? family;
  });
  const shipped = statedProfiles(file, scrape)
    .flatMap((profile) => PROFILES[profile])
    .flatMap((family) =>
      own.some(({ name }) => name === family.name) ? [] : (fitToSample(family, scrape, false) ?? []),
    );
  const metrics = { families: [...shipped, ...own], sample: scrape };
  return claimsOf(withOtherTraffic(metrics, file.metrics ?? {}, DEFAULT_RATE, file.background), file, scrape);
}

/** Labels that say which build runs, where and for whom. Another value is no change in what is counted. */
const OF_A_DEPLOYMENT =
  /(^|_)(pod|host|hostname|node|instance|pid|address|port|version|commit|revision|sha|user|tenant)(_name|_id)?$/i;

/** As `run` has them today, with the sample that was committed. */
export function claimsAsLoaded({ families }: Metrics, file: ConfigFile, scrape: Exposition): Claims {
  const redeployed = <T extends Pick<Declaration, "labels">>(name: string, declared: T): T => {
    const values = scrape.has(name) ? sampledLabelValues(scrape.get(name)!) : new Map<string, string[]>();
    const changed = Object.entries(declared.labels ?? {}).flatMap(([label, rule]) =>
      OF_A_DEPLOYMENT.test(label) && typeof rule === "string" && !fieldNamedBy(rule) && values.get(label)?.length === 1
        ? [[label, values.get(label)![0]]]
        : [],
    );
    return changed.length > 0
      ? { ...declared, labels: { ...declared.labels, ...Object.fromEntries(changed) } }
      : declared;
  };
  const declarations = Object.entries(file.metrics ?? {}).map(([name, one]) => [name, redeployed(name, one)]);
  const claims = claimsOf(
    families.map((family) => redeployed(family.name, family)),
    { ...file, metrics: Object.fromEntries(declarations) },
    scrape,
  );
  for (const claim of claims.families.values()) {
    const { name, type, buckets = [] } = claim.family;
    const sampled = scrape.get(name);
    if (type !== "histogram" || !sampled?.series.length) continue;
    const [before, now] = [buckets, sampledBuckets(sampled)].map((bounds) => bounds.map(Number).join(", "));
    if (before !== now) claim.refusal ??= `its buckets are now ${now || "none"}, and not ${before}`;
  }
  return claims;
}

function claimsOf(families: readonly Family[], file: ConfigFile, scrape: Exposition): Claims {
  const claims = families.map((family): [string, Claim] => {
    const { name, source, measure } = family;
    const declaration = ownValue(file.metrics, name);
    const problems =
      declaration && scrape.has(name) ? contradictions(declaredFamily(name, declaration), declaration, scrape) : [];
    const hasBackground = source === "http" && measure !== "inflight" && file.background !== 0;
    return [
      name,
      {
        family,
        isGuess: declaration?.guess === true,
        background: hasBackground ? family.background !== undefined : undefined,
        refusal: problems[0]?.message.replaceAll("the sample", "the scrape"),
      },
    ];
  });
  const globs = (file.unrelated ?? []).map(globRegex);
  return {
    families: new Map(claims),
    isUnrelated: (name) => isPlatformMetric(name) || globs.some((glob) => glob.test(name)),
    dependencyErrors: file.dependency_errors,
  };
}

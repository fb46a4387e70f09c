// What a config only guesses.
import type { Located } from "../../base/document.js";
import type { Exposition } from "../../prometheus/scrape/exposition.js";
import type { Guess } from "./guess.js";
import { PROFILES } from "./metrics.js";
import type { PlatformSection } from "./platform.js";
import type { ConfigFile } from "./schema.js";

export function findGuesses({ value, placeOf }: Located<ConfigFile>, sample: Exposition | undefined): Guess[] {
  const declared = Object.entries(value.metrics ?? {});
  const families = declared.flatMap(([family, { guess, labels = {} }]): Guess[] => {
    if (Object.keys(labels).length > 0 && sample?.get(family)?.series.length === 0)
      return [{ about: "unborn", family, place: placeOf(["metrics", family]) }];
    return guess ? [{ about: "family", family, place: placeOf(["metrics", family, "guess"]) }] : [];
  });
  const shipped = (value.profiles ?? []).flatMap(({ name, guess }, i) =>
    (guess ? PROFILES[name] : [])
      .filter((family) => !Object.hasOwn(value.metrics ?? {}, family.name))
      .map((family): Guess => ({ about: "family", family: family.name, place: placeOf(["profiles", i, "guess"]) })),
  );
  const marks = [
    ["job", "prometheus", value.prometheus?.guess],
    ["target", "target", value.target?.guess === "true"],
    ["traffic", "traffic", value.traffic?.guess],
    ["platform", "platform", (value.platform as PlatformSection | undefined)?.guess],
  ] as const;
  const others = marks.flatMap(([about, key, isGuess]) => (isGuess ? { about, place: placeOf([key, "guess"]) } : []));
  const leftOut: Guess[] = value.left_out?.length ? [{ about: "left_out", place: placeOf(["left_out"]) }] : [];
  return [...leftOut, ...families, ...shipped, ...others];
}

/** The mark is no label of the target. */
export function withoutTargetMark(file: ConfigFile): ConfigFile {
  const { guess, ...labels } = file.target ?? {};
  return guess === "true" || guess === "false" ? { ...file, target: labels } : file;
}

// The `profiles` of a new firedrill.yaml. Names don't prove meaning: a gateway may use OpenTelemetry's, and count less.
import { type Family, type LabelRule, seriesNames } from "../../model/metrics/family.js";
import type { Exposition } from "../../prometheus/scrape/exposition.js";
import { PROFILES } from "../../setup/config/metrics.js";
import { fitToSample } from "../../setup/config/sample.js";
import { type Ask, confirm } from "./ask.js";
import { comment, entry } from "./draft.js";
import { isOwnLabel, type Mention } from "./rule-labels.js";

/** The monitor's families are among the reference ones. */
type ProfileName = Exclude<keyof typeof PROFILES, "monitor">;

const QUESTIONS: Record<ProfileName, string> = {
  otel: "Some metrics have OpenTelemetry's names. Do they keep to its conventions, with error_type set for an isError result?",
  reference: "Some metrics have the reference names. Do they mean the same, with an isError result counted as failed?",
};

/** `families` are those that then need no declaration. */
export async function profilesSection(
  sample: Exposition | undefined,
  mentions: Mention[],
  ask: Ask,
): Promise<{ lines: string[]; families: Family[] }> {
  const entries: (ProfileName | { name: ProfileName; guess: true })[] = [];
  const families: Family[] = [];
  for (const name of ["reference", "otel"] as const) {
    const shipped = PROFILES[name].flatMap((family) => (sample ? (fitToSample(family, sample, false) ?? []) : family));
    if (!(sample ? shipped.some(isTelltale) : suitsRules(shipped, mentions))) continue;
    const { isYes, isGuess } = await confirm(ask, { text: QUESTIONS[name], guess: true, needsTyping: true });
    if (!isYes) continue;
    entries.push(isGuess ? { name, guess: true } : name);
    families.push(...shipped);
  }
  const doubt =
    entries.some((one) => typeof one !== "string") && "only their names match. Is isError counted as failed?";
  const lines = [comment("Shipped metric families that the server has."), entry("profiles", entries, doubt), ""];
  return { lines: entries.length > 0 ? lines : [], families };
}

/** Teams think of a profile's names on their own, but hardly of these labels too. */
function isTelltale(family: Family): boolean {
  const signs = [["mcp_method_name"], ["http_response_status_code"], ["server", "vantage"], ["server", "outcome"]];
  const isField = (rule: LabelRule = ""): boolean => (typeof rule === "string" ? rule : rule.else).startsWith("$");
  return signs.some((labels) => labels.every((label) => isField(family.labels[label])));
}

function suitsRules(families: Family[], mentions: Mention[]): boolean {
  const ours = mentions.filter(({ name }) => /^(mcp|agent)_/.test(name ?? ""));
  const familyOf = ({ name }: Mention): Family | undefined =>
    families.find((family) => seriesNames(family).includes(name!));
  const known = ours.filter(familyOf);
  const fits = (mention: Mention): boolean =>
    mention.matchers.filter(isOwnLabel).every(({ name }) => name in familyOf(mention)!.labels);
  return known.length > 0 && known.length * 2 >= ours.length && known.every(fits);
}

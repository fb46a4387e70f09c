// One family under `metrics`. It is marked as a guess until every doubt about its meaning has an answer.
import { OUTCOMES } from "../../mcp/protocol/outcome.js";
import { LAYERS } from "../../model/recording.js";
import { type Ask, confirm } from "./ask.js";
import { comment, entry, guessMark, inline } from "./draft.js";
import { guessLabel, type LabelGuess } from "./guess-labels.js";
import { type GuessedKind, guessWhen } from "./guess-metric.js";

export interface FamilyClues {
  name: string;
  help?: string | undefined;
  kind: GuessedKind;
  layer: string | undefined;
  /** Label values in the sample, the busiest first. Undefined if it has no series of this family. */
  sampled: Map<string, string[]> | undefined;
  /** Label values that the rules mention. */
  mentioned: Map<string, string[]>;
  hasZeros?: boolean;
}

const LAYER_HINT =
  "http sees a 401 and takes an isError result for a 200; handler wraps the tools, and sees the reverse";

/** Traefik counts what it answers itself at the entrypoint, and not at the service. */
const COUNTS_OWN_ANSWERS = /^traefik_entrypoint_/;

export async function familyEntry(clues: FamilyClues, ask: Ask): Promise<string[] | undefined> {
  const { name, kind, help, sampled } = clues;
  const only = guessWhen(name, clues.layer ?? "handler");
  const asides = [help && `Its help says: ${help}`, only && `By its name, it sees only ${inline(only)}.`];
  const layer = await ask({
    text: `${[`At which layer is ${name} measured?`, ...asides.filter(Boolean)].join(" ")}\n  ${LAYER_HINT}.`,
    guess: clues.layer ?? "none",
    choices: [...LAYERS, "none"],
  });
  if (layer.value === "none") return undefined;
  const when = guessWhen(name, layer.value);
  const labels = await draftLabels(clues, layer.value, when !== undefined && when !== "ok", ask);
  const rules = [...labels.values()].map(({ rule }) => rule);
  const tellsFailures = when !== undefined || rules.some((rule) => typeof rule !== "string" || rule === "$error_type");
  const isError = layer.value === "handler" && tellsFailures ? await askIsError(ask) : undefined;
  const declared = {
    [kind]: layer.value,
    ...(when !== undefined && { when }),
    ...(isError && { is_error: isError.value }),
    ...(layer.value === "edge" && COUNTS_OWN_ANSWERS.test(name) && { own_answers: true }),
    ...(layer.value === "handler" && rules.includes("$method") && { methods: "all" }),
    ...(kind === "count" && labels.size > 0 && clues.hasZeros && { zero: true }),
  };
  const doubts: Record<string, string | false | undefined> = {
    [kind]: layer.isGuess && "the layer, from its name and labels",
    when: layer.isGuess && when !== undefined && "from its name",
    is_error: isError?.isGuess && "many servers count a returned isError as a success, and no scrape can show it",
  };
  const isGuess = Object.values(doubts).some(Boolean) || [...labels.values()].some(({ doubt }) => doubt);
  return [
    `  ${inline(name)}:`,
    ...guessMark(isGuess, "    "),
    ...Object.entries(declared).map(([key, value]) => entry(key, value, doubts[key], "    ")),
    ...(kind === "time" && !sampled
      ? [comment("buckets: [0.1, 0.5, 1, 5]  # Without this, the client libraries' defaults, up to 10s.", "    ")]
      : []),
    ...(labels.size > 0 ? ["    labels:"] : []),
    ...[...labels].map(([label, { rule, doubt }]) => entry(label, rule, doubt, "      ")),
  ];
}

/** Unasked, the hopeful value stands under the mark, so that the result is `unknown` and not a gap that may be none. */
async function askIsError(ask: Ask): Promise<{ value: "failure" | "success"; isGuess: boolean }> {
  const { isYes, isGuess } = await confirm(ask, {
    text: "When a tool returns isError without raising, do the server's metrics count the call as failed?",
    guess: false,
  });
  return { value: isYes || isGuess ? "failure" : "success", isGuess };
}

async function draftLabels(
  { name, sampled, mentioned }: FamilyClues,
  layer: string,
  isOfFailures: boolean,
  ask: Ask,
): Promise<Map<string, LabelGuess>> {
  const labels = new Map<string, LabelGuess>();
  for (const [label, values] of sampled ?? mentioned) {
    const guess = guessLabel({ name, layer, isOfFailures }, label, values, mentioned.get(label));
    const subject = `${name}{${label}}`;
    const settled = await (sampled ? confirmMeaning(subject, guess, values, ask) : confirmExists(subject, guess, ask));
    if (settled) labels.set(label, settled);
  }
  return labels;
}

async function confirmExists(subject: string, { rule }: LabelGuess, ask: Ask): Promise<LabelGuess | undefined> {
  const text = `Only the rules mention ${subject}. Does the server's code export it, as ${inline(rule)}?`;
  const { isYes, isGuess } = await confirm(ask, { text, guess: true, needsTyping: true });
  return isYes ? { rule, doubt: isGuess ? "only the rules mention this label" : undefined } : undefined;
}

async function confirmMeaning(subject: string, guess: LabelGuess, seen: string[], ask: Ask): Promise<LabelGuess> {
  const { rule, doubt } = guess;
  if (!doubt) return guess;
  if (typeof rule !== "string") return (await confirmMap(subject, rule, seen, ask)) ?? guess;
  const answer = await ask({ text: `Which value of ${subject} do MCP requests have?`, guess: rule, choices: seen });
  return answer.isGuess ? guess : { rule: answer.value };
}

/** Asks which outcomes each value stands for. One of them takes all the rest. Undefined if any is left open. */
async function confirmMap(
  subject: string,
  guess: Record<string, string>,
  seen: string[],
  ask: Ask,
): Promise<LabelGuess | undefined> {
  const words = (answer: string): string[] => answer.split(/[\s,]+/);
  const allowed = [...OUTCOMES, "else", "none"];
  const check = (answer: string): string | undefined =>
    words(answer).every((word) => allowed.includes(word)) ? undefined : `Use one or more of: ${allowed.join(", ")}.`;
  const rule: Record<string, string> = {};
  for (const value of new Set([...Object.values(guess), ...seen])) {
    const meant = Object.keys(guess)
      .filter((outcome) => guess[outcome] === value)
      .join(" ");
    const unseen = seen.includes(value) ? "" : " The sample doesn't have this value.";
    const text = `Which outcomes does "${value}" stand for in ${subject}?${unseen} (else: all the others; none: no fault's)`;
    const answer = await ask({ text, guess: meant || "none", check });
    if (answer.isGuess) return undefined;
    for (const word of words(answer.value)) if (word !== "none") rule[word] = value;
  }
  const { else: named, ...cases } = rule;
  if (named !== undefined) return { rule: { ...cases, else: named } };
  const other = await ask({ text: `What is ${subject} for any other outcome?`, guess: guess.else! });
  return other.isGuess ? undefined : { rule: { ...cases, else: other.value } };
}

/** A family that needs no layer. */
export async function layerlessEntry(
  name: string,
  declaration: Record<string, unknown>,
  ask: Ask,
): Promise<string[] | undefined> {
  if ("constant" in declaration) return [entry(name, declaration, false, "  ")];
  const text = `Does ${name} follow the server's own readiness check?`;
  const { isYes, isGuess } = await confirm(ask, { text, guess: true });
  const doubt = isGuess && "it follows the server's own readiness check";
  const lines = [entry(name, { ...declaration, ...(isGuess && { guess: true }) }, doubt, "  ")];
  return isYes ? lines : undefined;
}

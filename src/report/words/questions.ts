// A caveat as the question whose answer would settle it.
import type { Place } from "../../base/problem.js";
import type { Caveat, CaveatReason } from "../../check/judge/caveat.js";
import type { Guess } from "../../setup/config/guess.js";
import { describeCaveat } from "./caveats.js";

export interface Question {
  kind: CaveatReason["kind"];
  /** The alert, the metric or the setting that it is about. */
  subject?: string;
  message: string;
  place?: Partial<Place>;
}

export function questionOf({ reason }: Caveat): Question {
  const { kind } = reason;
  if (kind === "guess") {
    const { guess } = reason;
    const subject = "family" in guess ? guess.family : guess.about;
    return { kind, subject, message: askOfGuess(guess), place: guess.place };
  }
  if (kind === "stack") {
    const { message, file, line, column } = reason.problem.problem;
    return { kind, message, place: { file, line, column } };
  }
  if (!("selector" in reason))
    return { kind, subject: "alert" in reason ? reason.alert : undefined, message: describeCaveat(reason) };
  const subject = reason.selector.split("{")[0] || reason.selector;
  const message = {
    missing_input: `Does a fault of this server move ${subject}?`,
    needs_absence: `Does ${subject} have any series?`,
    platform_unknown: `Is ${subject} about this server?`,
    probe_unknown: `Does the probe behind ${subject} meet the fault?`,
  }[reason.kind];
  return { kind, subject, message, place: reason.place };
}

function askOfGuess(guess: Guess): string {
  if (guess.about === "family") return `Does ${guess.family} measure what was guessed?`;
  if (guess.about === "unborn") return `Which labels does ${guess.family} have?`;
  return {
    job: "Which job scrapes the server?",
    target: "Are these the server's job and labels?",
    traffic: "How much traffic does the server get?",
    platform: "Are these the server's series on its platform?",
    left_out: "What is in the files that were left out?",
  }[guess.about];
}

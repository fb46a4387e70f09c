// A cause that gaps share, in one line.
import { counted } from "../../base/counted.js";
import { SECOND } from "../../base/duration.js";
import { roughly } from "../../base/words.js";
import type { Impact } from "../../check/result/impact.js";
import type { Gap } from "../gaps.js";

const SIGNS: Record<Impact["seenAt"], string> = {
  handler: "the server answers calls with an error",
  http: "calls fail at the HTTP layer, where no handler sees it",
  edge: "calls fail in front of the server",
  client: "only the callers see calls fail",
  probe: "no call fails, but a probe would notice",
  agent: "no call fails, but the agents go wrong",
  timing: "no call fails, but calls slow down, stop or change",
};

export function describeCause(gaps: Gap[]): string {
  const { result, check } = gaps[0]!;
  if (!check) {
    const alert = result.expectations.find(({ told }) => told)?.alert;
    return `${alert ?? "A notification"} comes later than it did`;
  }
  const { cause, told, alert, receiver, expected } = check;
  const word = told?.urgency === "ticket" ? "ticket" : "page";
  switch (cause) {
    case "never":
    case "unmeasured":
      return `No ${word} for ${counted(gaps.length, "fault")}${result.impact ? ` in which ${SIGNS[result.impact.seenAt]}` : ""}`;
    case "late":
      return `${alert} fires after the deadline of ${roughly(told!.within * SECOND)}`;
    case "uncaused":
      return `${alert} also fires with no fault, so it proves nothing`;
    case "noise":
      return `${alert} fires when it should stay quiet`;
    case "unresolved":
      return `${alert} goes on firing after the fault has ended`;
    case "incomplete":
      return `${alert} lacks something that it must carry`;
    case "repeated":
      return `${alert} tells an owner who has been paged already`;
    case "lost":
      return `A ${word} fires, but doesn't reach ${receiver ?? "Alertmanager"} in time`;
    case "stray":
      return `An alert reaches ${receiver}, which should be left alone`;
    case "undelivered":
      return `${receiver} delivers a ${word} to nobody`;
    case "unscraped":
      return "Prometheus doesn't scrape what the rules need";
    case "unloaded":
      return "Prometheus doesn't load the rules";
    case "unsent":
      return "Prometheus sends its alerts nowhere";
    case "error":
      return "A rule fails to evaluate";
    case "untouched":
      return `The ${expected} touched nothing, so nothing was tested`;
    case "hidden":
      return `The ${expected} doesn't show the fault`;
    case "leaked":
      return "A secret leaks";
    case "unexpected":
      return `The expected ${expected} was not seen`;
    case undefined:
      return "The result is unknown";
  }
}

// Why a check could not be decided.

import { formatDuration } from "../../base/duration.js";
import { listed, roughly } from "../../base/words.js";
import type { Caveat, CaveatReason, PlainCaveatKind } from "../../check/judge/caveat.js";
import type { CheckResult } from "../../check/judge/check-result.js";
import type { Guess } from "../../setup/config/guess.js";
import { UNTRIED_WORDS } from "./untried.js";

const OR_STOP_AT_ROUTE = "to end the chain before it, add --up-to route";

const PLAIN: Record<PlainCaveatKind | "exporters_need_http" | "exporters_cannot_sign_in", string> = {
  exporters_need_http: "your exporters can't be pointed at a server on stdio",
  exporters_cannot_sign_in: "it failed, but your exporters had no way to sign in through OAuth",
  not_served: "the live backend serves only declared metrics, scraped straight from the server",
  other_servers: "the live backend plays one server, and the rules or routes let another bear on it",
  simulated_agents: "the scenario relies on simulated agents, and a drill has only the real ones",
  simulated_monitor: "the scenario relies on settings of the simulated monitor",
  real_traffic: "the scenario has no traffic, and a drill cannot stop the real clients'",
  no_urgent_rule: "no rule that is loaded, and fits --match, could tell anyone",
  partial_fault: "the fault is limited to part of the traffic",
  no_alertmanager: "routes cannot be seen without --alertmanager; to end the chain before them, add --up-to rule",
  owner_unseen: "--alertmanager would show it",
  no_webhook: `delivery cannot be seen without --webhook; ${OR_STOP_AT_ROUTE}`,
  due_is_enough: "the drill checks only that Alertmanager is due to send the message",
  registry_unseen: "a drill cannot look into a real client's registry",
  heartbeat_unseen: "a drill does not follow a heartbeat",
  dashboard_unseen: "a drill doesn't look at dashboards",
  dependency_timeout_unseen: "only the server itself can see a dependency_timeout",
  own_requests_only: "a drill sees only its own requests",
  probe_too_weak: "the drill's probe notices only what its --call, --expect and --manifest let it",
  probe_spared: "the fault need not meet the drill's probe",
  probe_not_spared: "a drill cannot keep this from its own probe",
  spoilt_token:
    "a rule tells an expired token from a forged one, and a proxy can only forge: give the agents a token that has really expired",
  imitation_alert:
    "its rule reads only the server's own metrics, and nothing shows that the real fault would move them as the proxy's imitation did",
  own_mix: "the only calls were the drill's own, and more of those go to the faulty tool than the agents' would",
  earlier_fault: "its rule's window still held the scenario before; drill this one alone, or give a longer --lead",
  no_check: "no check was made during the fault",
};

export function describeCaveat(reason: CaveatReason): string {
  const where = "inHealthyRun" in reason && reason.inHealthyRun ? "in the healthy run, " : "";
  switch (reason.kind) {
    case "native_histogram":
      return `${reason.alert} might have fired, but it can't be evaluated`;
    case "missing_input": {
      const why = reason.isOfTarget ? "which `metrics` doesn't declare" : "which is not a series of this server";
      return `${reason.alert} might have fired, but it needs ${reason.selector}, ${why}`;
    }
    case "needs_absence":
      return `that needs ${reason.selector} to have no series, and nothing is known of it`;
    case "platform_unknown":
      return `${reason.alert} might have fired, if ${reason.selector} is about this server`;
    case "probe_unknown":
      return `${reason.alert} might have fired, if the probe behind ${reason.selector} meets this fault`;
    case "guess":
      return reason.failsAtLowRate ? "it fails at a tenth of the guessed traffic" : describeGuess(reason.guess);
    case "untried":
      return `nobody has seen how ${reason.family} counts ${UNTRIED_WORDS[reason.failure].what}`;
    case "stack":
      return reason.problem.problem.message;
    case "thin_traffic":
      return `the fault met only ${reason.calls} ${reason.calls === 1 ? "call" : "calls"}, too few to try the rules: widen it, or raise the scenario's \`traffic\``;
    case "prometheus_unread":
      return `${where}Prometheus could not be read for ${roughly(reason.duration)}: ${reason.error}`;
    case "scrapes_failed":
      return `${where}${reason.count} scrapes of a healthy target failed: the machine was too busy, or an exporter died`;
    case "stack_gone":
      return `${where}Prometheus or Alertmanager was gone at the end: ${reason.error}`;
    case "aborted":
      return "the drill was cut short";
    case "own_traffic_only":
      return `${listed(reason.faults)} met no traffic but the drill's own`;
    case "odd_refusal":
      return `the server met the request that ${reason.fault} spoilt with a ${reason.status}, which is another failure`;
    case "not_evaluated":
      return `${listed(reason.alerts)} was not evaluated throughout`;
    case "alert_unmatched":
      return `${reason.alert} fired, which lacks a label of --match`;
    case "time_limit":
      return `--time-limit lifts the fault after ${formatDuration(reason.limit)}, before the scenario would`;
    case "server_metrics": {
      const reads = `${listed(reason.alerts)} ${new Set(reason.alerts).size > 1 ? "read" : "reads"} ${listed(reason.metrics)}`;
      return `${reads}, and a server's own metrics cannot see this fault in a proxy in front of it`;
    }
    case "no_webhook_receiver":
      return `delivery cannot be seen, as ${reason.receiver} has no webhook to send the drill a copy; ${OR_STOP_AT_ROUTE}`;
    case "integrations_failed":
      return `only the drill's copy is known to have arrived: Alertmanager's ${listed(reason.integrations)} requests failed meanwhile, and its log says why`;
    case "integrations_unanswered":
      return `only the drill's copy is known to have arrived: Alertmanager's /metrics show no answer to its ${listed(reason.integrations)} request`;
    case "integrations_unseen":
      return `only the drill's copy is known to have arrived: Alertmanager's /metrics, which count ${listed(reason.integrations)} requests, could not be read; ${OR_STOP_AT_ROUTE}`;
    case "probe_lacks":
      return `the drill's probe has no ${reason.options.join(" or ")}`;
    default:
      return PLAIN[reason.kind];
  }
}

function describeGuess(guess: Guess): string {
  if (guess.about === "unborn") return `the sample has no series of ${guess.family}, so it confirms none of its labels`;
  if (guess.about === "left_out") return "a file of the chain is left out";
  if (guess.about === "family") return `that rests on a guess of what ${guess.family} measures`;
  const what = {
    job: "which job scrapes the server",
    target: "the server's job and labels",
    traffic: "the traffic",
    platform: "which series are this server's",
  };
  return `that rests on a guess of ${what[guess.about]}`;
}

/** `found` is what the check came to without them. */
export function caveatMessage(found: string, check: CheckResult, caveats: Caveat[]): string {
  const { about, reason } = caveats[0]!;
  const why = listed(caveats.map((caveat) => describeCaveat(caveat.reason)));
  if (check.reason.kind === "caveat") return reason.kind === "aborted" ? `aborted: ${reason.reason}` : why;
  if (["native_histogram", "missing_input", "platform_unknown", "probe_unknown"].includes(reason.kind)) return why;
  if (check.quietFor || about === "alert" || about === "silence" || about === "delivery") return `${found}, but ${why}`;
  if (about === "cause") return `${why}, so no alert can be put down to it`;
  return about === "observation" && (check.reason.kind === "status" || reason.kind === "own_requests_only")
    ? `${found}; ${why}`
    : why;
}

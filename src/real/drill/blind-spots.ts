// What a drill will not be able to tell. The plan says it beforehand, and the verdict keeps to it.
import { isDeepStrictEqual } from "node:util";
import { FAULTS } from "../../../fakes/faults/all.js";
import { formatDuration } from "../../base/duration.js";
import { listed } from "../../check/judge/ruling.js";
import type { Expectation, Told } from "../../setup/scenario/plan.js";
import { scenarioFile } from "../../setup/scenario/schema.js";
import { candidatesFor, type StackRule, urgentIn } from "./stack-rules.js";
import type { Survey } from "./survey.js";

const SIMULATED_MONITOR = "the scenario relies on settings of the simulated monitor";

/** Why it would prove nothing if no alert came: for `told`, or without it for a scenario that expects none. */
export function whySilenceIsNoProof({ options, script, rules }: Survey, told?: Told): string | undefined {
  const { plan, isCutShort } = script;
  const { agents, traffic, monitor } = options.scenario.value;
  if (!isDeepStrictEqual(agents, scenarioFile.shape.agents.parse(undefined)))
    return "the scenario relies on simulated agents, and a drill has only the real ones";
  if (monitor) return SIMULATED_MONITOR;
  if (traffic === 0) return "the scenario has no traffic, and a drill cannot stop the real clients'";
  if (!told && urgentIn(rules).length === 0) return "no rule that is loaded, and fits --match, could tell anyone";
  if (plan.disturbances.length === 0) return undefined;
  const { share = 1, clients, tools } = options.radius;
  const sparesAgents = script.faults.some(({ name }) => FAULTS.get(name)!.exposes);
  if (share < 1 || clients || tools || sparesAgents) return "the fault is limited to part of the traffic";
  if (isCutShort && (!told || plan.lifted! < plan.onset + told.within))
    return `--time-limit lifts the fault after ${formatDuration(options.timeLimit)}, before the scenario would`;

  // A fault at the client or the edge is hidden from the server in real life too.
  const isInside = plan.disturbances.some(({ layer }) => layer === "http" || layer === "handler");
  const mattering = told ? candidatesFor(told, rules) : urgentIn(rules);
  const blind = isInside ? mattering.filter(({ inside }) => inside.length > 0) : [];
  return blind.length > 0 ? describeBlind(blind) : undefined;
}

function describeBlind(rules: StackRule[]): string {
  const names = new Set(rules.map(({ name }) => name));
  const metrics = listed(rules.flatMap(({ inside }) => inside));
  return `${listed(names)} ${names.size > 1 ? "read" : "reads"} ${metrics}, and a server's own metrics cannot see a fault in a proxy before it`;
}

/** Why it can't be seen whether the owner gets the message, where the drill must see that. */
export function whyDeliveryIsUnseen({ options, routing }: Survey, { urgency, owner }: Told): string | undefined {
  if (options.upTo === "rule") return undefined;
  if (!routing) return "routes cannot be seen without --alertmanager; to end the chain before them, add --up-to rule";
  if (options.upTo === "route") return undefined;
  const or = "to end the chain before it, add --up-to route";
  if (!options.webhook) return `delivery cannot be seen without --webhook; ${or}`;
  const { name, integrations } = routing.receivers.get(options.config[urgency].receiver[owner])!;
  if (integrations.length === 0 || integrations.some(({ kind }) => kind.startsWith("webhook"))) return undefined;
  return `delivery cannot be seen, as ${name} has no webhook to send the drill a copy; ${or}`;
}

/** Why the drill has no way to observe this, or the part of it that `statuses` names. */
export function whyUnobservable(
  { options, cast, script }: Survey,
  expectation: Expectation,
  statuses = expectation.kind === "status" ? Object.keys(expectation.status) : [],
): string | undefined {
  if (expectation.kind === "verdict") return "a drill cannot look into a real client's registry";
  if (expectation.kind === "panel") return "a drill doesn't look at dashboards";
  if (expectation.kind === "outcome" && expectation.outcome === "dependency_timeout")
    return "only the server itself can see a dependency_timeout";
  if (expectation.kind !== "status") return undefined;
  const { live, ready } = options.target.health ?? {};
  const lacking = [
    ...(statuses.includes("live") && !live ? ["--live-url"] : []),
    ...(statuses.includes("ready") && !ready ? ["--ready-url"] : []),
    ...(statuses.includes("synthetic_ok") && !cast.call ? ["--call"] : []),
  ];
  if (lacking.length > 0) return `the drill's probe has no ${lacking.join(" or ")}`;
  if (options.scenario.value.monitor) return SIMULATED_MONITOR;
  const { synthetic_ok, contract_ok } = expectation.status;
  const mustNotice = statuses.some((name) => ({ synthetic_ok, contract_ok })[name] === false);
  if (mustNotice) return "the drill's probe notices only what its --call, --expect and --manifest let it";
  const isSpared = options.radius.tools || script.faults.some(({ scope }) => scope.times !== undefined);
  return isSpared ? "the fault need not meet the drill's probe" : undefined;
}

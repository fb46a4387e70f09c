// Why a team's rules can't see a fault, in the team's words: where it shows, against where they look.

import { listed } from "../../base/words.js";
import { type Failures, type Symptom, tellsApart } from "../../check/run/symptom.js";
import { describeFamily, type Family, UP } from "../../model/metrics/family.js";
import type { Event, ExchangeKind } from "../../model/recording.js";

function storyOf({ failed, isDown }: Symptom, events: Event[]): string {
  if (isDown && !failed.has("handler")) return "the server stops, and a stopped process counts nothing";
  return storyOfCalls(failed) ?? storyOfEvents(events, failed) ?? "no call fails";
}

function storyOfCalls(failed: Failures): string | undefined {
  const [client, edge, http, handler] = (["client", "edge", "http", "handler"] as const).map((at) => failed.get(at));
  if (handler?.ending === "hang_up") return "the caller gives up, and the handler finishes late";
  if (handler) {
    const what =
      handler.outcome === "unknown_tool"
        ? "calls name a tool that the server lacks, so no tool's handler runs"
        : `the handler fails with ${handler.outcome}`;
    if (http) return `${what}, and the answer is ${statusOf(http)}`;
    const form = handler.errorCode === 0 ? "an isError result" : "a JSON-RPC error";
    return `${what}, and the answer is ${form}${handler.transport === "http" ? " inside an HTTP 200" : ""}`;
  }
  if (http?.httpStatus && http.httpStatus < 500)
    return `${statusOf(http)} is refused at the http layer, before any handler`;
  if (http) return `calls get ${statusOf(http)} at the http layer, and no handler fails`;
  if (edge) return `calls get ${statusOf(edge)} at the edge, and the server counts no failure`;
  return client && `the server counts no failure, and only its clients see ${client.outcome}`;
}

function storyOfEvents(events: Event[], failed: Failures): string | undefined {
  const check = events.filter((event) => event.type === "check").find(({ outcome }) => outcome !== "ok");
  if (check) return `no call to the server fails, and it takes a probe to see ${check.outcome}`;
  if (failed.has("workflow")) return "every call looks well, and only the agent knows that its task failed";
  if (failed.has("dependency")) return "a dependency fails, and the server hides it from its clients";
  if (events.some((event) => event.type === "audit" && ["stale", "incomplete"].includes(event.verdict))) {
    return "no call fails, and it takes an audit of the agents' registries to see it";
  }
  const hasChanged = events.some(({ type }) => type === "capability_change");
  return hasChanged ? "no call fails, and it takes a probe that compares catalogs to see it" : undefined;
}

function statusOf({ httpStatus, outcome }: ExchangeKind): string {
  return httpStatus === 0 ? `no answer (${outcome})` : `a ${httpStatus}`;
}

/** `read` are the families that the rules of the expected urgency read, and `changed` those that the fault moved. */
export function blindSpot(
  symptom: Symptom,
  events: Event[],
  read: Family[],
  changed: Family[],
  urgency: string,
): string {
  const story = storyOf(symptom, events);
  const rules = `your ${urgency} rules read`;
  const names = (families: Family[]): string =>
    listed(
      families.map(({ name }) => name),
      3,
    );
  const showing = changed.filter((family) => tellsApart(family, symptom));
  const watched = showing.filter((family) => read.includes(family));
  if (watched.length > 0) return `${story}; ${rules} ${names(watched)}, where it shows, but none fires`;
  const own = [...new Set(read)].filter((family) => family !== UP);
  const described = own.map((family) => `${family.name}, which ${describeFamily(family)}`);
  const looks =
    own.length === 0
      ? read.length > 0
        ? "only `up`"
        : "none of this server's metrics"
      : `only ${own.length <= 2 ? described.join(", and ") : `${names(own)}, none of which shows it`}`;
  return `${story}; ${rules} ${looks}${showing.length > 0 ? `; ${names(showing)} would show it` : ""}`;
}

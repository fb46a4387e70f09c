// Why a team's rules can't see a fault, in the team's words: where it shows, against where they look.
import { describeFamily, type Family, UP } from "../measure/family.js";
import type { ExchangeKind, Recording } from "../monitor/observation.js";
import { listed } from "./ruling.js";

type Source = Family["source"];

/** Where a fault shows, and the sources of metrics that could tell of it. */
export interface Symptom {
  story: string;
  sources: Source[];
}

export function symptomOf(recording: Recording, twin: Recording): Symptom {
  const failed = newFailures(recording, twin);
  const check = recording.events.find((event) => event.type === "check" && event.outcome !== "ok");
  const sources: Source[] = [...failed.keys(), ...(check ? (["check"] as const) : [])];
  const [client, edge, http, handler] = (["client", "edge", "http", "handler"] as const).map((at) => failed.get(at));
  const story = (text: string, ...more: Source[]): Symptom => ({ story: text, sources: [...sources, ...more] });
  if (handler && !http) {
    const form = handler.errorCode === 0 ? "an isError result" : "a JSON-RPC error";
    const carrier = handler.transport === "http" ? " inside an HTTP 200, so the http layer sees a success" : "";
    return story(`the handler fails with ${handler.outcome}, as ${form}${carrier}`);
  }
  if (handler && http) return story(`the handler fails with ${handler.outcome}, and the answer is ${statusOf(http)}`);
  if (http) return story(`calls get ${statusOf(http)} at the http layer, and the handler counts no failure`);
  if (edge) return story(`calls get ${statusOf(edge)} at the edge, and the server counts no failure`);
  if (client) return story(`the server counts no failure, and only its clients see ${client.outcome}`);
  if (failed.has("workflow")) return story("every call looks well, and only the agent knows that its task failed");
  if (failed.has("dependency")) return story("a dependency fails, and the server hides it from its clients");
  if (check?.type === "check") return story(`no agent's call fails, and only a probe sees ${check.outcome}`);
  if (recording.events.some((event) => event.type === "capability_change")) {
    return story(
      "no call fails, and only a probe that compares catalogs sees the change",
      "capability_change",
      "check",
    );
  }
  if (recording.events.some((event) => event.type === "audit" && event.verdict !== "converged")) {
    return story("no call fails, and only an audit of the agents' registries sees it", "audit");
  }
  return story("no call fails");
}

function statusOf({ httpStatus, outcome }: ExchangeKind): string {
  return httpStatus === 0 ? `no answer (${outcome})` : `a ${httpStatus}`;
}

/** For each layer, the agents' commonest failure that the twin doesn't have. */
function newFailures(recording: Recording, twin: Recording): Map<ExchangeKind["layer"], ExchangeKind> {
  const keyOf = ({ layer, outcome, httpStatus }: ExchangeKind): string => `${layer} ${outcome} ${httpStatus}`;
  const usual = new Set(twin.exchanges.kinds.map(keyOf));
  const { kinds, kind } = recording.exchanges;
  const counts = new Uint32Array(kinds.length);
  for (const index of kind) counts[index]!++;
  const failures = kinds
    .map((one, index) => ({ one, count: counts[index]! }))
    .filter(({ one, count }) => count > 0 && one.actor === "agent" && one.outcome !== "ok" && !usual.has(keyOf(one)))
    .sort((a, b) => a.count - b.count);
  return new Map(failures.map(({ one }) => [one.layer, one]));
}

/** `read` are the families that the rules of the expected urgency read, and `changed` those that the fault moved. */
export function blindSpot({ story, sources }: Symptom, read: Family[], changed: Family[], urgency: string): string {
  const rules = `your ${urgency} rules`;
  const sees = (family: Family): boolean =>
    changed.includes(family) && (sources.length === 0 || sources.includes(family.source));
  const names = (families: Family[]): string =>
    listed(
      families.map(({ name }) => name),
      3,
    );
  if (read.some(sees))
    return `${story}; ${rules} read ${names(read.filter(sees))}, which changed, but none fired in time`;
  const own = [...new Set(read)].filter((family) => family !== UP);
  const nearest = own.filter(({ type }) => type === "counter").concat(own)[0];
  const looks = !nearest
    ? `${rules} read ${read.length > 0 ? "only `up`" : "none of this server's metrics"}`
    : own.length === 1
      ? `${rules} read only ${nearest.name}, which ${describeFamily(nearest)}`
      : `${rules} read only ${listed(own.map(({ source }) => source))} metrics (${names(own)})`;
  const unread = changed.filter(sees);
  return `${story}; ${looks}${unread.length > 0 ? `; ${names(unread)} would show it` : ""}`;
}

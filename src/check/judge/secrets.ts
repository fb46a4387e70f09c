// Did a secret that the scenario planted come out anywhere that people, or other systems, can read?
import { FIELDS, type Field, fieldOf, type Seen } from "../../model/metrics/fields.js";
import type { Recording } from "../../model/recording.js";
import type { Carrier, Plan, Secrets } from "../../setup/scenario/plan.js";
import { type Decision, failure, listed, type Ruling } from "./ruling.js";
import type { Trial } from "./trial.js";

/** What one sink got. Each leak says where a secret is, without repeating it. */
interface Searched {
  count: number;
  leaks: string[];
}

/** What a recording shows of a scenario's secrets. */
export interface Exposure {
  planted: Carrier[];
  span: Searched;
  label: Searched;
  log: Searched;
}

type Sink = "span" | "label" | "log" | "notification" | "report";

export function exposureIn(recording: Recording, plan: Plan): Exposure | undefined {
  const { traced, exchanges, events } = recording;
  if (!plan.secrets || !traced) return undefined;
  const { values } = plan.secrets;
  // Every value that any metric family could take a label from, so that no profile can hide a leak.
  const seen = [...exchanges.kinds, ...events] as Seen[];
  const views = seen.flatMap((one) => [one, ...(one.findings ?? []).map((finding) => ({ finding }))]);
  const labels = (Object.keys(FIELDS) as Field[]).flatMap((field) =>
    [...new Set(views.map((view) => fieldOf(field, view, recording)))]
      .filter(Boolean)
      .map((value) => ({ [`$${field}`]: value })),
  );
  return {
    planted: traced.planted,
    span: search(traced.spans, values),
    label: search(seen.length > 0 ? labels : [], values),
    log: search(
      traced.log.map((line) => JSON.parse(line)),
      values,
    ),
  };
}

export function secretRulings({ plan, seen, timeline }: Trial): Ruling[] {
  if (!plan.secrets) return [];
  const { values, place } = plan.secrets;
  const exposure = seen.exposure;
  const fired = timeline.episodes.filter(({ firedAt }) => firedAt !== undefined);
  const notification = search(
    fired.map(({ labels, annotations }) => ({ labels, annotations })),
    values,
  );
  const decisions: [Sink, Decision][] = [
    ...(["span", "label", "log"] as const).map((sink): [Sink, Decision] => [sink, decide(sink, exposure?.[sink])]),
    [
      "notification",
      fired.length > 0
        ? decide("notification", notification)
        : { status: "untested", message: "no alert fired, so no notification was searched for secrets" },
    ],
  ];
  const unplanted = exposure ? carriersOf(values).filter((carrier) => !exposure.planted.includes(carrier)) : [];
  return [
    ...unplanted.map((carrier) => ({
      expected: `secret in ${carrier}`,
      place,
      ...failure("untouched", `no traffic carried the secret in ${carrier}, so this run does not test it`),
    })),
    ...decisions.map(([sink, decision]) => ({ expected: `no secret in a ${sink}`, place, ...decision })),
  ];
}

/** `result` is all that any report is made from. */
export function reportRuling(result: object, { values, place }: NonNullable<Plan["secrets"]>): Ruling {
  return { expected: "no secret in a report", place, ...decide("report", search([result], values)) };
}

function decide(sink: Sink, searched: Searched | undefined): Decision {
  if (!searched?.count) return { status: "unknown", message: `there was no ${sink} to search for secrets` };
  if (searched.leaks.length > 0) return failure("leaked", `a ${sink} holds ${listed(searched.leaks)}`);
  return { status: "pass", message: `no secret was found (${searched.count} searched)` };
}

function carriersOf(secrets: Secrets): Carrier[] {
  return (Object.keys(secrets) as Carrier[]).filter((carrier) => secrets[carrier] !== undefined);
}

function search(items: object[], secrets: Secrets): Searched {
  const leaks = carriersOf(secrets).flatMap((carrier) => {
    const secret = secrets[carrier]!.toLowerCase();
    const holds = (value: unknown): boolean =>
      JSON.stringify(value ?? "")
        .toLowerCase()
        .includes(secret);
    const pathIn = (value: unknown): string[] => {
      const inner =
        typeof value === "object" && Object.entries(value!).find(([key, part]) => !holds(key) && holds(part));
      return inner ? [inner[0], ...pathIn(inner[1])] : [];
    };
    return items.filter(holds).map((item) => `the secret of ${carrier} (at ${pathIn(item).join(".") || "a key"})`);
  });
  return { count: items.length, leaks: [...new Set(leaks)] };
}

// Did a secret that the scenario planted come out anywhere that people, or other systems, can read?

import { FIELDS, type Field, type MetricInput, readField } from "../../model/metrics/fields.js";
import type { Recording } from "../../model/recording.js";
import type { Plan, SecretLocation, Secrets } from "../../setup/scenario/plan.js";
import type { CheckOutcome } from "./check-result.js";
import { type CheckResult, failure } from "./check-result.js";
import type { Exposure, Searched, SecretSink } from "./exposure.js";
import type { RunRecord } from "./record.js";

export function exposureIn(recording: Recording, plan: Plan): Exposure | undefined {
  const { traced, exchanges, events } = recording;
  if (!plan.secrets || !traced) return undefined;
  const { values } = plan.secrets;
  // Every value that any metric family could take a label from, so that no profile can hide a leak.
  const seen = [...exchanges.kinds, ...events] as MetricInput[];
  const views = seen.flatMap((one) => [one, ...(one.findings ?? []).map((finding) => ({ finding }))]);
  const labels = (Object.keys(FIELDS) as Field[]).flatMap((field) =>
    [...new Set(views.map((view) => readField(field, view, recording)))]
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

export function secretChecks({ plan, seen, timeline, outOfScope }: RunRecord): CheckResult[] {
  if (!plan.secrets) return [];
  const { values, place } = plan.secrets;
  const exposure = seen.exposure;
  const fired = timeline.alerts.filter(({ firedAt }) => firedAt !== undefined);
  const notification = search(
    fired.map(({ labels, annotations }) => ({ labels, annotations })),
    values,
  );
  const decisions: [SecretSink, CheckOutcome][] = [
    ...(["span", "label", "log"] as const).map((sink): [SecretSink, CheckOutcome] => [
      sink,
      decide(sink, exposure?.[sink]),
    ]),
    [
      "notification",
      // A heartbeat holds nothing of the server, so to have searched it proves nothing.
      notification.leaks.length > 0 || fired.some(({ rule }) => !outOfScope.has(rule))
        ? decide("notification", notification)
        : { status: "untested", reason: { kind: "no_alert_to_search" } },
    ],
  ];
  const unplanted = exposure ? plantedCarriers(values).filter((carrier) => !exposure.planted.includes(carrier)) : [];
  return [
    ...unplanted.map((carrier) => ({
      expected: `secret in ${carrier}`,
      place,
      ...failure("untouched", { kind: "secret_unplanted", carrier }),
    })),
    ...decisions.map(([sink, decision]) => ({ expected: `no secret in a ${sink}`, place, ...decision })),
  ];
}

/** `result` is all that any report is made from. */
export function reportCheck(result: object, { values, place }: NonNullable<Plan["secrets"]>): CheckResult {
  return { expected: "no secret in a report", place, ...decide("report", search([result], values)) };
}

function decide(sink: SecretSink, { count, leaks }: Searched = { count: 0, leaks: [] }): CheckOutcome {
  const reason = { kind: "searched", sink, count, leaks } as const;
  return leaks.length > 0 ? failure("leaked", reason) : { status: count > 0 ? "pass" : "unknown", reason };
}

function plantedCarriers(secrets: Secrets): SecretLocation[] {
  return (Object.keys(secrets) as SecretLocation[]).filter((carrier) => secrets[carrier] !== undefined);
}

function search(items: object[], secrets: Secrets): Searched {
  const leaks = plantedCarriers(secrets).flatMap((carrier) => {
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
    return items.filter(holds).map((item) => ({ carrier, path: pathIn(item) }));
  });
  return { count: items.length, leaks };
}

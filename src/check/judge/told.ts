// Was the right owner told, in time, because of the fault?
import { formatLabels, labelKey, labelValue } from "../../prometheus/promql/labels.js";
import type { Told } from "../../setup/scenario/plan.js";
import { type Alert, onsetOf, when } from "./alerts.js";
import { type Decision, type Fired, failure, inDoubt, listed, roughly } from "./ruling.js";
import type { Policy, Silence, Trial } from "./trial.js";

/** An alert reaching the end of the chain: its receiver, or without routes its own firing. */
interface Arrival {
  episode: Fired;
  at: number;
  delivered: boolean;
}

export function decideTold(told: Told, alerts: Alert[], trial: Trial, policy: Policy, silence?: Silence): Decision {
  const deadline = onsetOf(trial) + told.within;
  const receiver = trial.routed ? policy[told.urgency].receiver[told.owner] : undefined;
  const fitting = alerts.filter((alert) => alert.urgency === told.urgency && isPinned(alert.episode, told));
  const caused = fitting.filter((alert) => !alert.alsoFired);
  const arrivals = caused.flatMap((alert) => arrivalsOf(alert, receiver)).sort((a, b) => a.at - b.at);
  const delivered = arrivals.filter((arrival) => arrival.delivered);
  const inTime = delivered.filter(({ at }) => at <= deadline);
  if (inTime.length > 0) return { receiver, ...decideOnArrivals(inTime, told, alerts, trial, receiver) };

  const allowed = `${roughly(told.within)} is allowed`;
  const fired = caused.map(({ episode }) => episode);
  const more = { receiver, after: delivered[0] && delivered[0].at - onsetOf(trial) };
  const dropped = arrivals.find(({ at }) => at <= deadline);
  if (dropped) {
    const message = `${dropped.episode.name} reached ${receiver}, which delivered it to nobody`;
    return failure("undelivered", message, { ...more, episodes: [dropped.episode] });
  }
  const punctual = fired.filter(({ firedAt }) => firedAt <= deadline);
  if (punctual.length > 0) {
    const slow = arrivals.find(({ episode }) => punctual.includes(episode));
    const episode = slow?.episode ?? punctual[0]!;
    const elsewhere = caused.find((alert) => alert.episode === episode)!.sent.map((sent) => sent.receiver);
    const fate = slow
      ? `reached ${receiver} only after ${roughly(slow.at - onsetOf(trial))}; ${allowed}`
      : elsewhere.length > 0
        ? `went to ${listed(elsewhere)}, not to ${receiver}`
        : `never reached ${receiver ?? "Alertmanager"}`;
    const episodes = [...new Set([episode, ...punctual])];
    return failure("lost", `${episode.name} fired ${when(episode.firedAt, trial)}, but ${fate}`, { ...more, episodes });
  }
  const sought = `${told.alert ?? `${told.urgency} alert`}${told.labels ? ` with ${formatLabels(told.labels)}` : ""}`;
  const doubt = trial.doubts?.find(({ alert, urgency }) => urgency === told.urgency && (told.alert ?? alert) === alert);
  if (doubt) return inDoubt(doubt);
  if (silence?.unchanged) return failure("unmeasured", `no ${sought} could fire: no metric differs from a healthy run`);
  if (silence?.unknowable) return { status: "unknown", message: silence.unknowable };
  if (fired[0]) {
    const message = `${fired[0].name} fired late, ${when(fired[0].firedAt, trial)}; ${allowed}`;
    return failure("late", message, { ...more, episodes: fired });
  }
  const noisy = fitting[0]?.alsoFired;
  if (noisy) {
    const labels = fitting.some(({ episode }) => labelKey(episode.labels) === labelKey(noisy.labels));
    const how = trial.twin.includes(noisy) ? "also fires with no fault" : `fired ${when(noisy.firedAt, trial)}`;
    const message = `${noisy.name} ${how}${labels ? "" : ", under other labels"}, so it proves nothing`;
    return failure("uncaused", message, { episodes: [noisy] });
  }
  return failure("never", `no ${sought} fired in the ${roughly(trial.plan.duration - trial.plan.onset)} that followed`);
}

function isPinned({ name, labels }: Fired, told: Told): boolean {
  return (
    (told.alert ?? name) === name &&
    Object.entries(told.labels ?? {}).every(([label, value]) => labelValue(labels, label) === value)
  );
}

function arrivalsOf({ episode, sent }: Alert, receiver: string | undefined): Arrival[] {
  if (receiver === undefined) return episode.droppedBy ? [] : [{ episode, at: episode.firedAt, delivered: true }];
  return sent.filter((one) => one.receiver === receiver).map(({ at, delivered }) => ({ episode, at, delivered }));
}

/** The first alert to arrive with all that it must carry is the one that has to resolve. */
function decideOnArrivals(arrivals: Arrival[], told: Told, alerts: Alert[], trial: Trial, receiver?: string): Decision {
  const complete = arrivals.filter(({ episode }) => lacking(episode, told).length === 0);
  const endOf = ({ episode }: Arrival): number => lastEnd(episode, alerts);
  const [first = arrivals[0]!] = complete.sort((a, b) => a.at - b.at || endOf(a) - endOf(b) || 0);
  const { episode, at } = first;
  const after = at - onsetOf(trial);
  const more = { episodes: [episode], after };
  if (complete.length === 0) {
    return failure("incomplete", `${episode.name} arrived without ${listed(lacking(episode, told))}`, more);
  }
  const arrived = `${episode.name} ${receiver === undefined ? "fired" : `reached ${receiver}`} in ${roughly(after)}`;
  if (told.resolvesWithin === undefined) {
    return { status: "pass", message: arrived, margin: told.within - after, ...more };
  }
  const { lifted = trial.plan.onset, duration } = trial.plan;
  const took = endOf(first) - trial.start - lifted;
  if (took <= told.resolvesWithin) {
    const resolved = took < 0 ? `${roughly(-took)} before the fault ended` : `${roughly(took)} after the fault ended`;
    const margin = Math.min(told.within - after, told.resolvesWithin - took);
    return { status: "pass", message: `${arrived}, and resolved ${resolved}`, margin, ...more };
  }
  const fate = took === Infinity ? `was still firing ${roughly(duration - lifted)}` : `resolved only ${roughly(took)}`;
  const message = `${episode.name} ${fate} after the fault ended; ${roughly(told.resolvesWithin)} is allowed`;
  return failure("unresolved", message, more);
}

/** An alert that comes back has not resolved. */
function lastEnd({ rule, labels }: Fired, alerts: Alert[]): number {
  const same = alerts.filter(({ episode }) => episode.rule === rule && labelKey(episode.labels) === labelKey(labels));
  return Math.max(...same.map(({ episode }) => episode.endedAt ?? Infinity));
}

const BROKEN_TEMPLATE = /<error expanding template|<no value>|%!\w?\(/;

/** What `carries` names and the alert lacks: a name, or `name=value`. `runbook_url` is the usual name of a `runbook`. */
function lacking({ labels, annotations }: Fired, { carries = [] }: Told): string[] {
  return carries.flatMap((wanted) => {
    const [name = "", text] = wanted.split(/=(.*)/s);
    const values = [name, `${name}_url`].flatMap((key) => [labelValue(labels, key), labelValue(annotations, key)]);
    const given = values.filter((value) => value.trim() !== "");
    if (text !== undefined) return given.includes(text) ? [] : `${wanted}${given[0] ? ` (it has ${given[0]})` : ""}`;
    if (given.some((value) => !BROKEN_TEMPLATE.test(value))) return [];
    return given.length > 0 ? `a readable ${name} (its template gave ${JSON.stringify(given[0])})` : name;
  });
}

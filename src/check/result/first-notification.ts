import type { RunSummary } from "./summary.js";

export interface FirstNotification {
  /** A receiver, or without routes an urgency. */
  told: string;
  /** Seconds from the onset. */
  after: number;
  alert: string;
}

/** The first page or ticket that anyone got because of the fault, whether or not it is the one expected. */
export function firstNotification({
  alerts,
  notifications,
  expectations,
  onset,
}: RunSummary): FirstNotification | undefined {
  const caused = alerts.filter(({ caused, urgency }) => caused && urgency);
  const isRouted = notifications.length > 0 || expectations.some(({ told, receiver }) => told && receiver);
  const [first] = isRouted
    ? notifications.filter(({ delivered, alert }) => delivered && caused.some(({ name }) => name === alert))
    : caused.map(({ name, urgency, firedAt }) => ({ receiver: `a ${urgency}`, alert: name, at: firedAt }));
  return first && { told: first.receiver, after: first.at - onset, alert: first.alert };
}

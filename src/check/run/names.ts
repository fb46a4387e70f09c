// A name that doesn't exist is bad input: an expectation about it could only pass or fail by accident.
import { InputError, type Problem } from "../../base/problem.js";
import { didYouMean } from "../../base/suggest.js";
import { isTypo } from "../../base/typo.js";
import { shippedScenarioNames } from "../../setup/scenario/library.js";
import type { Owner, Plan, Urgency } from "../../setup/scenario/plan.js";
import type { Monitoring } from "./monitoring.js";

interface Named extends Pick<Monitoring, "config" | "routing"> {
  ruleSet: { rules: { kind: string; name: string }[] };
}

/** A name in `alerts` may be that of a team's scenario which isn't selected, so only a near miss is refused. */
function misspeltPins({ config }: Named, plans: Plan[]): [string, Problem][] {
  const known = [...shippedScenarioNames(), ...plans.map(({ name }) => name)];
  return Object.keys(config.alerts)
    .filter((name) => !known.includes(name) && known.some((other) => isTypo(name, other)))
    .map((name) => [
      `scenario ${name}`,
      { ...config.placeOf(["alerts", name]), message: `there is no scenario "${name}"`, next: didYouMean(name, known) },
    ]);
}

export function refuseUnknownNames(monitoring: Named, plans: Plan[]): void {
  const { config, ruleSet, routing } = monitoring;
  const alerts = ruleSet.rules.filter(({ kind }) => kind === "alert").map(({ name }) => name);
  const problems = new Map(misspeltPins(monitoring, plans));
  const needReceiver = (urgency: Urgency, owner: Owner): void => {
    const name = config[urgency].receiver[owner];
    if (!routing || routing.receivers.has(name)) return;
    const choices = didYouMean(name, routing.receivers.keys());
    problems.set(`receiver ${name}`, {
      ...(config[urgency].receiverNamed ? config.placeOf([urgency, "receiver", owner]) : { file: routing.file }),
      message: `${routing.file} has no receiver "${name}", where the ${owner} owner's ${urgency}s are expected`,
      next: `Set ${urgency}.receiver in firedrill.yaml to the one that should get them. ${choices}`,
    });
  };
  for (const plan of plans) {
    for (const expectation of plan.expect) {
      if (expectation.kind === "quiet" && expectation.owner) needReceiver("page", expectation.owner);
      const beating = expectation.kind === "heartbeat" && expectation.wanted?.receiver;
      if (beating && routing && !routing.receivers.has(beating)) {
        problems.set(`receiver ${beating}`, {
          ...config.placeOf(["heartbeat", "receiver"]),
          message: `${routing.file} has no receiver "${beating}", where the heartbeat is expected`,
          next: didYouMean(beating, routing.receivers.keys()),
        });
      }
      if (expectation.kind !== "told") continue;
      needReceiver(expectation.urgency, expectation.owner);
      const { alert } = expectation;
      if (alert === undefined || alerts.includes(alert)) continue;
      problems.set(`alert ${alert}`, {
        ...(config.alerts[plan.name] === alert ? config.placeOf(["alerts", plan.name]) : expectation.place),
        message: `no rule has an alert "${alert}"`,
        next: didYouMean(alert, alerts),
      });
    }
  }
  if (problems.size > 0) throw new InputError([...problems.values()]);
}

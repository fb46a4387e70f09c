// What a rule itself says of which samples it writes.

import { groupBy, memo } from "../../base/memo.js";
import { ALERTS } from "./dependencies.js";
import type { Rule, RuleGroup } from "./rule-set.js";

export const definitionOf = memo(
  ({ kind, name, text, holdFor, keepFiringFor, labels, group }: Rule): string =>
    JSON.stringify([kind, name, text, holdFor, keepFiringFor, labels, group.limit]),
  new WeakMap(),
);

/** The rules of its group that may write the same series, and so make it fail. It is among them. */
export const rivalsOf = memo(({ kind, name, labels, group }: Rule): Rule[] => {
  const isApart = (other: Rule): boolean =>
    kind === "record" &&
    Object.keys(labels).some((label) => Object.hasOwn(other.labels, label) && other.labels[label] !== labels[label]);
  return (
    namesakesIn(group)
      ?.get(name)
      ?.filter((other) => !isApart(other)) ?? group.rules
  );
}, new WeakMap());

/** Null if a recording rule is named ALERTS, and so is a rival of every alert. */
const namesakesIn = memo(
  ({ rules }: RuleGroup) =>
    rules.some(({ kind, name }) => kind === "record" && name.startsWith(ALERTS))
      ? null
      : groupBy(rules, ({ name }) => name),
  new WeakMap(),
);

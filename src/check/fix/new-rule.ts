import { isMap } from "yaml";
import { formatDuration } from "../../base/duration.js";
import { memo } from "../../base/memo.js";
import type { Draft } from "./draft.js";
import type { Edit } from "./edit.js";
import type { Audience, Setting } from "./levels.js";
import { alertAnnotations, alertLabels, alertName, homeGroup, isPrompt, reaches } from "./manner.js";
import { CannotEdit, Inline, mapOf } from "./yaml-text.js";

const homeOf = memo((draft: Draft) => homeGroup(draft) ?? null, new WeakMap());

/** An alert on a signal, in the team's manner, at the end of one of its groups, or in a new one. None while no route would take it. */
export function newRule({ signal, threshold, holdFor }: Setting, audience: Audience, draft: Draft): Edit | undefined {
  const { monitoring } = draft;
  const labels = alertLabels(audience, monitoring);
  if (!reaches(labels, audience, monitoring)) return undefined;
  const group = homeOf(draft);
  const alert = alertName(signal.name, audience, monitoring);
  const test = threshold === undefined ? signal.value : `${signal.value} > ${threshold}`;
  const condition = signal.condition ? `${test}\n  and ${signal.condition}` : test;
  const expr = condition.includes("\n") ? `${condition}\n` : condition;
  const place = () => group?.node.placeOf(["name"]) ?? { file: monitoring.ruleSet.sources[0]?.file ?? "", line: 1 };
  return {
    does: { kind: "new_rule", alert, summary: signal.summary, assumesBuckets: signal.assumesBuckets },
    key: JSON.stringify([audience, expr, holdFor]),
    place,
    splices(file) {
      const model = group?.rules.findLast(({ node }) => node.at("labels").value);
      const written = model && file.entryAt(model.node.placeOf(["labels"]))?.pair.value;
      const rule = {
        alert,
        expr,
        for: formatDuration(holdFor),
        labels: isMap(written) && written.flow ? new Inline(labels) : labels,
        annotations: alertAnnotations(signal.summary, monitoring),
      };
      if (group && !isPrompt(group, monitoring.config))
        return [file.addBeside(group.node.placeOf(), { name: `${group.name}-mcp`, rules: [rule] })];
      if (group) return [file.add(mapOf(file.entryAt(place())?.map), "rules", rule)];
      const line = file.text.split("\n").findIndex((text) => text.startsWith("groups:")) + 1;
      if (line === 0) throw new CannotEdit();
      return [file.add(mapOf(file.entryAt({ ...place(), line })?.map), "groups", { name: "mcp", rules: [rule] })];
    },
  };
}

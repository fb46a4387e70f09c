// Where another program evaluates the rules, it may have only the series that remote write sends it.
import { madeExamples, mayMatch, sampledExamples } from "../../model/metrics/examples.js";
import { storedLabels } from "../../model/metrics/metrics.js";
import { shapesSelected } from "../../model/metrics/scope.js";
import { specOf } from "../../prometheus/config/operator.js";
import { inCamelCase, readRelabelling } from "../../prometheus/config/relabelling.js";
import { items, keyOf } from "../../prometheus/files/fields.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { relabel } from "../../prometheus/scrape/relabel.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import type { RuleInput } from "../rules/input.js";
import { alertsReading, type StackContext, stackProblem } from "./problem.js";

export function remoteWriteProblems(context: StackContext): StackProblem[] {
  const { file, scraper, config } = context;
  const spell = file ? (key: string): string => key : inCamelCase;
  const owner = file?.document ?? (scraper && specOf(scraper));
  const lists = (owner ? items(owner.at(spell("remote_write"))) : []).map((one) =>
    one.at(spell("write_relabel_configs")),
  );
  const remotes = lists.map((list) => readRelabelling(list, config.major, spell));
  if (!lists[0] || remotes.some(({ length }) => length === 0)) return [];
  const isHeldBack = ({ selector: { matchers } }: RuleInput): boolean => {
    const isSelected = (labels: Labels | undefined): labels is Labels =>
      labels !== undefined && matchers.every((matcher) => mayMatch(matcher, labels));
    const stored = shapesSelected(config, matchers)
      .flatMap((shape) =>
        [...sampledExamples(config, shape), ...madeExamples(config, shape, matchers)].map((scraped) =>
          storedLabels(config, shape.family, scraped),
        ),
      )
      .filter(isSelected);
    const isSent = remotes.some((steps) => stored.some((labels) => isSelected(relabel(labels, steps, config.major))));
    return stored.length > 0 && !isSent;
  };
  return stackProblem(context, {
    link: "evidence",
    rules: alertsReading(context, isHeldBack),
    place: lists[0].placeOf(),
    message: "this relabelling drops series that the rules read, so remote write doesn't send them",
    next: "Let them through.",
    unless: { vouch: keyOf(lists[0]), when: "If the program that evaluates the rules gets them another way" },
  });
}

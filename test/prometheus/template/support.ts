import { evaluateRules } from "../../../src/prometheus/rules/evaluate.js";
import { MINUTE, ruleSetOf, seriesOf } from "../rules/support.js";

export const input = [
  { series: String.raw`m{instance="db-1.example.org:9100", n="42", text="é <a b>&'\""}`, values: "1234567.891" },
  { series: 'other{k="b"}', values: "1" },
  { series: 'other{k="a"}', values: "2000" },
];
export const world = { externalLabels: { region: "eu" }, externalUrl: "http://prometheus.example/base" };
export const groupOf = (templates) => ({
  name: "g",
  rules: [{ alert: "A", expr: "m", annotations: Object.fromEntries(templates.map((text, i) => [`t${i}`, text])) }],
});
export const byText = (templates, annotations) =>
  Object.fromEntries(templates.map((text, i) => [text, annotations[`t${i}`]]));

export function ours(templates, major = 3) {
  const options = { start: 0, end: 0, interval: MINUTE, ...world };
  return byText(
    templates,
    evaluateRules(ruleSetOf([groupOf(templates)], major), seriesOf(input), options).alerts[0].annotations,
  );
}

// Seeded rule sets and series, for comparing two ways of evaluating them.
import fc from "fast-check";

const one = (...choices) => fc.constantFrom(...choices);
const sometimes = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });

const run = fc.oneof(
  { weight: 6, arbitrary: fc.tuple(fc.nat(9), fc.nat(2), fc.nat(9)).map(([a, b, n]) => `${a}+${b}x${n}`) },
  { weight: 1, arbitrary: one("stale", "_x3", "_x12", "stale _x2", "NaN") },
);
const values = fc.array(run, { minLength: 6, maxLength: 12 }).map((runs) => runs.join(" "));

export const inputSeries = fc.tuple(values, values, values, values).map((all) =>
  ['a{job="x",pod="1"}', 'a{job="x",pod="2"}', 'a{job="y"}', 'b{job="x"}'].map((series, i) => ({
    series,
    values: all[i],
  })),
);

/** With `loops`, a rule may read any rule. Without, it reads only those made before it, wherever they come to stand. */
function rule(index, count, loops) {
  const readable = Array.from(
    { length: loops ? count : index },
    (_, i) => [`r${i}`, `ALERTS{alertname="A${i}"}`][i % 2],
  );
  const source = one("a", "b", ...readable, ...readable);
  const form = one(
    "%",
    "% > 4",
    "sum by (job) (%) > 6",
    "max_over_time(%[3m]) < 8",
    "count_over_time(%[2m])",
    "% offset 1m > 2",
    "absent(%)",
    "time() - timestamp(%) >= 0",
    "sum_over_time((% > 3)[4m:1m])",
    "count_over_time(%[3m:]) > 1 and on () minute() % 7 < 5",
    "a > 7 unless on (job) %",
  );
  const expr = fc.tuple(form, source).map(([text, name]) => text.replace("%", name));
  if (index % 2 === 0)
    return fc.record({ record: one(`r${index}`), expr, labels: sometimes(one({ team: "t" }, { team: "" })) });
  return fc.record({
    alert: one(`A${index}`),
    expr,
    for: sometimes(one("1m", "150s", "4m")),
    keep_firing_for: sometimes(one("1m", "3m")),
    labels: sometimes(one({ severity: "page" }, { at: "{{ $labels.pod }}" }, { high: "{{ gt $value 5.0 }}" })),
    annotations: one({ summary: "{{ $labels.job }} is {{ $value }} in {{ $externalLabels.region }}" }),
  });
}

export function ruleGroups({ loops, settings = fc.constant({}) }) {
  const count = 8;
  const rules = fc.tuple(...Array.from({ length: count }, (_, i) => rule(i, count, loops)));
  const order = fc.shuffledSubarray([...Array(count).keys()], { minLength: count });
  return fc.tuple(rules, order, fc.array(settings, { minLength: 3, maxLength: 3 })).map(([all, order, settings]) =>
    [order.slice(0, 4), order.slice(4, 6), order.slice(6)].map((members, i) => ({
      name: `g${i}`,
      ...settings[i],
      rules: (loops ? members : members.toSorted()).map((member) => all[member]),
    })),
  );
}

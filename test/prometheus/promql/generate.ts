import fc from "fast-check";

const { constantFrom: oneOf, tuple } = fc;

/** Fills the holes of a template from arbitraries. */
const text = (parts, ...holes) => tuple(...holes).map((values) => String.raw({ raw: parts }, ...values));
const words = (list) => oneOf(...list.split(" "));
const sometimes = (arbitrary) => fc.oneof({ weight: 3, arbitrary: fc.constant("") }, arbitrary);

export const INTERVAL = 30_000;

const run = fc.oneof(
  { weight: 8, arbitrary: text`${fc.nat(40)}+${fc.nat(9)}x${fc.nat(14)}` },
  { weight: 2, arbitrary: text`${words("0.1 -2.5 1e9 0.007")}${words("+0.1 -0.3 +0")}x${fc.nat(8)}` },
  { weight: 2, arbitrary: text`_x${fc.integer({ min: 1, max: 14 })}` },
  { weight: 2, arbitrary: words("stale stale 0 NaN Inf -Inf") },
);
const values = fc.array(run, { minLength: 4, maxLength: 9 }).map((runs) => runs.join(" "));

const NAMES = [
  ...["a", "b"].flatMap((name) => ['job="x",pod="p1"', 'job="x",pod="p2"', 'job="y"'].map((l) => `${name}{${l}}`)),
  'info{job="x",team="t",v="1"}',
  'info{job="x",team="t",v="2"}',
  'info{job="y",team="u"}',
  ...["0.5", "1", "1.0", "+Inf"].map((le) => `h_bucket{job="x",le="${le}"}`),
];

export const inputs = fc.record(Object.fromEntries(NAMES.map((name) => [name, values])), { noNullPrototype: true });

const selector = fc.oneof(
  text`${words("a a b b info")}${sometimes(words('{job="x"} {pod!=""} {pod=~"p[12]"} {job!~"(?i)X"} {pod="p1",pod="p2"}'))}`,
  words('a b a{pod="p1"} b{job="y"} missing{job="x"} {__name__=~"a|b",pod="p1"}'),
);
const shift = fc.oneof(
  { weight: 10, arbitrary: fc.constant("") },
  { weight: 2, arbitrary: text` offset ${words("30s 1m 95s 5m -1m")}` },
  oneOf(" @ 300", " @ end()", " @ 412.5 offset 1m", " offset 30s @ start()"),
);
const range = words("30s 1m 90s 2m 5m 7m10s");
const number = words("0 1 2 3 0.5 0.9 10 25 -1 1e3 NaN Inf");
const grouping = sometimes(text` ${words("by without")} (${words("job pod job,pod __name__ nothing")})`);
const arithmetic = words("+ - * / %");
const comparison = words("> < >= <= == !=");
const matching = oneOf("", "", "", "on(job)", "on(job,pod)", "ignoring(pod)", "on()");
const joining = fc.oneof(
  matching,
  text`${words("on(job) ignoring(pod,team,v)")} ${words("group_left() group_left(team) group_right(pod)")}`,
);

/**
 * Prometheus adds series in no fixed order, so sums are rounded before anything depends on their last digit.
 * For the same reason, topk is seen only through what its ties can't change.
 */
export const { vector: expressions } = fc.letrec((tie) => {
  const [vector, scalar, matrix] = [tie("vector"), tie("scalar"), tie("matrix")];
  const depth = { maxDepth: 3, depthIdentifier: "expression", depthSize: "xlarge" };
  const operand = fc.oneof(text`(${vector})`, vector);
  return {
    scalar: fc.oneof(
      depth,
      number,
      number,
      text`scalar(${vector})`,
      oneOf("time()", "-2 ^ 2", "2 ^ -1 ^ 3", "(1 < bool 2)"),
    ),
    matrix: fc.oneof(
      depth,
      text`${selector}[${range}]${shift}`,
      text`(${vector})[${words("1m: 1m:30s 90s:45s 5m: 5m:2m 7m10s:30s 2m:2m")}]${shift}`,
    ),
    vector: fc.oneof(
      depth,
      text`${selector}${shift}`,
      text`${words("rate increase delta irate idelta changes resets deriv")}(${matrix})`,
      text`${words("avg sum min max count last present absent stddev stdvar")}_over_time(${matrix})`,
      fc.oneof(
        text`quantile_over_time(${scalar}, ${matrix})`,
        text`predict_linear(${matrix}, ${scalar})`,
        text`holt_winters(${matrix}, 0.3, ${words("0.6 0.6 1")})`,
      ),
      text`${words("min max count group")}${grouping} (${vector})`,
      text`round(${words("sum avg stddev stdvar")}${grouping} (clamp(${vector}, -999, 999)) + 0.000123, 0.001)`,
      fc.oneof(text`quantile${grouping} (${scalar}, ${vector})`, text`count_values${grouping} ("n", 0 + (${vector}))`),
      text`${words("min max count")}(${words("topk bottomk")}${grouping} (${scalar}, ${vector}))`,
      text`${operand} ${fc.oneof(arithmetic, comparison, text`${comparison} bool`)} ${joining} ${operand}`,
      text`${operand} ${words("and or unless")} ${matching} ${operand}`,
      text`${operand} ${fc.oneof(arithmetic, comparison, text`${comparison} bool`)} ${scalar}`,
      fc.oneof(
        text`(${scalar} ${fc.oneof(arithmetic, comparison)} ${operand})`,
        text`-${operand}`,
        text`vector(${scalar})`,
        text`(${vector}) ^ ${words("2 3 -1 0.5")}`,
      ),
      text`${words("abs ceil floor round sgn sqrt deg rad absent timestamp sort minute day_of_year days_in_month year day_of_week")}(${vector})`,
      fc.oneof(
        text`clamp(${vector}, ${scalar}, ${scalar})`,
        text`${words("clamp_min clamp_max round")}(${vector}, ${scalar})`,
      ),
      fc.oneof(
        text`label_replace(${vector}, "${words("pod new __name__")}", "${oneOf("", "$1", "n$1x", "n$2")}", "pod", "${words("p(.*) (.)(?P<n>1) .*")}")`,
        text`label_join(${vector}, "${words("pod new")}", "-", "job", "pod", "team")`,
      ),
      text`histogram_${fc.oneof(text`quantile(${scalar}`, text`fraction(${number}, ${number}`)}, ${fc.oneof(words("h_bucket a"), text`rate(h_bucket[${range}])`)})`,
    ),
  };
});

const stray = words('( ) [ ] { } , : - + ^ @ " ` \\ . = 5m 0 1. by on bool offset group_left and sum a $ é start()');

/** An expression with one token dropped, replaced or added. */
export const damaged = tuple(expressions, fc.nat(), fc.nat(1), fc.option(stray)).map(([whole, at, dropped, added]) => {
  const tokens = whole.match(/"[^"]*"|[\w.]+|[=!<>~]+|\S/g);
  return tokens.toSpliced(at % tokens.length, dropped, added ?? "").join(" ");
});

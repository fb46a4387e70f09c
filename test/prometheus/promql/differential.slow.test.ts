import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { has } from "../../support/needs.js";
import { damaged, expressions, INTERVAL, inputs } from "./generate.js";
import { SPELLINGS } from "./spellings.js";
import { agree, ourAnswers, promtoolAnswers, storeOf } from "./support.js";

const SEED = Number(process.env.FIREDRILL_SEED ?? 1);
/** Every other step falls on a sample, and so on the edge of a window. */
const GRID = { start: 60_000, step: 135_000, count: 9 };

/** Where the real program's answers differ from ours, which are evaluated over the whole grid at once. */
async function differences(
  groups,
  major,
  { grid = GRID, steps = [...Array(grid.count).keys()], tolerance = 0, answering = 0.25 } = {},
) {
  const cases = groups.flatMap(({ input, texts }) => {
    const store = storeOf(input, INTERVAL);
    return texts.flatMap((text) => {
      const answers = ourAnswers(text, store, grid, major);
      return steps.map((i) => ({ input, text, at: grid.start + i * grid.step, ours: answers[i] }));
    });
  });
  const asked = groups.map(({ input }) => ({
    input,
    interval: INTERVAL,
    queries: cases.filter((c) => c.input === input),
  }));
  const answers = await promtoolAnswers(asked, major);
  const answered = answers.filter((answer) => answer !== "error" && Object.keys(answer).length > 0);
  expect(answered.length).toBeGreaterThan(cases.length * answering);
  const different = cases
    .map(({ input, ...each }, i) => ({ ...each, theirs: answers[i] }))
    .filter(({ ours, theirs }) => !agree(ours, theirs, tolerance));
  return [...new Map(different.map((each) => [each.text, each])).values()];
}

describe.skipIf(!has.tools).each([2, 3])("against promtool %i", (major) => {
  test("generated expressions on generated series give the same floats, to the last bit", async () => {
    const groups = fc.sample(inputs, { seed: SEED, numRuns: 6 }).map((input, i) => ({
      input,
      texts: fc.sample(expressions, { seed: SEED * 1000 + i, numRuns: 200, unbiased: true }),
    }));
    expect(await differences(groups, major)).toEqual([]);
  });

  test("windows that slide, because they are too long to read afresh, agree to nine digits", async () => {
    const noise = (seed, values) => fc.sample(values, { seed, numRuns: 700, unbiased: true }).join(" ");
    const input = {
      'x{is="noise"}': noise(
        SEED,
        fc.integer({ min: 0, max: 9999 }).map((n) => n / 7),
      ),
      'x{is="large"}': noise(
        SEED,
        fc.nat(999).map((n) => 1e6 + n),
      ),
      'x{is="spiked"}': "0x99 1e30 0.1x149 NaN 0x149 Inf 3x149 _x20 0+2x130",
    };
    const calls = "rate increase delta changes resets deriv".split(" ");
    calls.push(..."sum avg min max count stddev stdvar".split(" ").map((name) => `${name}_over_time`));
    const texts = ["x[50m]", "x[50m:30s]"].flatMap((range) => [
      ...calls.map((name) => `${name}(${range})`),
      `predict_linear(${range}, 600)`,
      `quantile_over_time(0.9, ${range})`,
    ]);
    const grid = { start: 0, step: INTERVAL, count: 700 };
    const steps = Array.from({ length: 30 }, (_, i) => 9 + 23 * i);
    expect(await differences([{ input, texts }], major, { grid, steps, tolerance: 1e-9 })).toEqual([]);
  });

  test("the mathematical functions agree to fourteen digits", async () => {
    const values = "0 -0 1 -1 0.3 -0.7 2 8 10 1000 1e-9 123.456 1e15 NaN Inf -Inf".split(" ");
    const input = Object.fromEntries(values.map((value) => [`x{is="${value}"}`, value]));
    const names = "exp ln log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh".split(" ");
    const texts = [
      ...names.map((name) => `${name}(x${/^(sin|cos|tan)$/.test(name) ? " < 1e6" : ""})`),
      "x atan2 -2",
      "x ^ 0.3",
      "x ^ x",
      "-1 ^ x",
      "1 ^ x",
    ];
    const grid = { start: 0, step: INTERVAL, count: 1 };
    expect(await differences([{ input, texts }], major, { grid, tolerance: 1e-13 })).toEqual([]);
    const exact = [
      "ln(x)",
      "log2(x)",
      "log10(x)",
      "x ^ 7",
      "10 ^ floor(x < 99)",
      "hour(x)",
      "month(x)",
      "day_of_month(x)",
    ];
    expect(await differences([{ input, texts: exact }], major, { grid })).toEqual([]);
  });

  test("unusual spellings are accepted, refused and read alike", async () => {
    const input = Object.fromEntries(
      ["a", "b", "offset", "sum", "rate", "start", "fill", "a:b", 'n{l="x\\ny"}'].map((name, i) => [
        name,
        `${i}+${i + 1}x20`,
      ]),
    );
    const grid = { start: 300_000, step: INTERVAL, count: 1 };
    expect(await differences([{ input, texts: SPELLINGS }], major, { grid })).toEqual([]);
  });

  test("damaged expressions are accepted and refused alike", async () => {
    const [input] = fc.sample(inputs, { seed: SEED, numRuns: 1 });
    // Prometheus's lexer overlooks one stray character after a duration, as in [5m a].
    const texts = fc
      .sample(damaged, { seed: SEED, numRuns: 2000, unbiased: true })
      .filter((text) => !/[ms] +a +\]/.test(text));
    const grid = { start: 300_000, step: INTERVAL, count: 1 };
    const different = await differences([{ input, texts }], major, { grid, answering: 0.02 });
    expect(different.filter(({ ours, theirs }) => ours === "error" || theirs === "error")).toEqual([]);
  });
});

import fc from "fast-check";

const SEED = Number(process.env.FIREDRILL_SEED ?? 1);
export const sample = (arbitrary, numRuns, seed = SEED) => fc.sample(arbitrary, { numRuns, seed, unbiased: true });

/** An object with any of these keys. */
export const some = (fields) =>
  fc
    .record(Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, fc.option(value, { freq: 2 })])))
    .map((object) => Object.fromEntries(Object.entries(object).filter(([, value]) => value !== null)));

const pick = (...choices) => fc.subarray(choices, { minLength: 1, maxLength: 2 });

export const timeSpec = some({
  times: pick(["00:00", "06:30"], ["05:00", "17:00"], ["09:00", "24:00"], ["01:15", "02:45"]).map((ranges) =>
    ranges.map(([start_time, end_time]) => ({ start_time, end_time })),
  ),
  weekdays: pick("Monday:friday", "saturday", "sunday:wednesday", "thursday:saturday"),
  days_of_month: pick("1:15", "-20:-1", "2:-2", "-31:-28", "29:31"),
  months: pick("1:6", "march:december", "january", "7:12"),
  years: pick("2020:2099", "2031"),
  location: fc.constantFrom("America/Los_Angeles", "Asia/Kathmandu", "Pacific/Kiritimati", "Europe/Berlin", "UTC"),
});

/** Lines that are a matcher or nearly one, in either grammar. */
export const matcherLine = (() => {
  const junk = fc.constantFrom(
    ...'a b é 😀 \\ \\ " " , { } = ~ ! \' . * | n t \\d \\x41 \\u00e9'.split(" "),
    " ",
    "\n",
  );
  const word = fc.array(junk, { maxLength: 3 }).map((parts) => parts.join(""));
  const plain = fc.constantFrom("a", "b", "a:b", "é", "a.b");
  const either = fc.oneof(plain, plain, word).chain((text) => fc.constantFrom(text, `"${text}"`));
  const space = fc.constantFrom("", "", " ");
  const one = fc.tuple(
    space,
    fc.oneof(plain, either),
    space,
    fc.constantFrom("=", "!=", "=~", "!~"),
    space,
    either,
    space,
  );
  return fc
    .tuple(
      fc.constantFrom(["", ""], ["", ""], ["{", "}"], ["{", ",}"], ["", ","], ["{", ""], [" {", "} "]),
      fc.array(one, { minLength: 1, maxLength: 2 }),
    )
    .map(([[open, close], list]) => open + list.map((parts) => parts.join("")).join(",") + close);
})();

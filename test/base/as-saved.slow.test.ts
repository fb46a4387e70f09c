// Every kind of file, as people really save it.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseBaseline, updatedBaseline } from "../../src/check/result/baseline-file.js";
import { folderWith } from "../support/cli.js";
import { KINDS, NEIGHBOURS } from "./kinds.js";

/** What the text loads as, without the places, which rightly differ. */
function loaded(kind, text, name = "plain") {
  const files = Object.entries({ ...NEIGHBOURS, file: text }).map(([path, content]) => [join(name, path), content]);
  const folder = join(folderWith(Object.fromEntries(files)), name);
  const plain = (key, value) =>
    /^(place|file|source)$/.test(key) ? undefined : value instanceof Map ? [...value] : value;
  return JSON.parse(JSON.stringify(KINDS[kind].load(join(folder, "file")), plain).replaceAll(folder, ""));
}

function edited(kind, edits) {
  return edits.reduce((text, [from, to]) => {
    expect(text.replace(from, to)).not.toBe(text);
    return text.replace(from, to);
  }, KINDS[kind].text);
}

describe.each(Object.entries(KINDS))("%s", (kind, { text }) => {
  const isJson = text.startsWith("{");
  const ways = {
    "a byte-order mark and CRLF": `\ufeff${text.replaceAll("\n", "\r\n")}`,
    "no newline at the end": text.trimEnd(),
    "spaces at the ends of lines": text.replaceAll("\n", "  \n"),
    ...(!isJson && { comments: `# Ours: [é\n\n${text.replaceAll("\n", "\n# it's {so\n")}` }),
    ...(!isJson && kind !== "sample" && { "document markers": `---\n${text}...\n` }),
    ...(text.includes("1m30s") && { "90s": text.replaceAll("1m30s", "90s") }),
  };
  test.each(Object.entries(ways))("with %s", (_, saved) => {
    expect(loaded(kind, saved)).toEqual(loaded(kind, text));
  });

  test("in a folder with spaces and glob characters", () => {
    expect(loaded(kind, text, "équipe [a-b] (old) {x,y} !*")).toEqual(loaded(kind, text));
  });

  test("in other scripts", () => {
    const name = "支払い-счёт-حساب-🔥";
    const result = JSON.stringify(loaded(kind, text.replace(/(?<!\/)\bword\b/g, name)));
    expect(result).toContain(name);
    expect(JSON.parse(result.replaceAll(name, "word"))).toEqual(loaded(kind, text));
  });

  test("in UTF-16", () => {
    expect(() => loaded(kind, Buffer.from(`\ufeff${text}`, "utf16le"))).toThrow("not UTF-8");
  });
});

const QUOTED = [/(?<=: )(true|false|\d+)(?=,| }|\n)/g, '"$1"'];
const holder = (text) => [/^/, `${text}\n`];

test.each([
  ...[
    "scenario",
    "config",
    "fake",
    "manifest",
    "evidence",
    "baseline",
    "monitor config",
    "client profile",
    "dashboard",
  ].map((kind) => [kind, "quoted numbers and flags", [QUOTED]]),
  [
    "scenario",
    "yes and no",
    [
      [/false/g, "no"],
      [/true/g, "yes"],
    ],
  ],
  ["config", "an unquoted 1.10", [['"1.10"', "1.10"]]],
  ["manifest", "an unquoted 1.10", [['"1.10"', "1.10"]]],
  ["monitor config", "an unquoted 007", [['"007"', "007"]]],
  ["scenario", "defaults", [[/\{ listen.*?\}/g, "*agent"], holder('defaults: &agent { listen: "false", retries: 2 }')]],
  ["config", "x- keys", [[/within: 1m30s/g, "<<: *soon"], holder("x-page: &soon { within: 90s }\nx-unused: &old 1")]],
  [
    "fake",
    "a merge of two",
    [
      [/echoes: true, class: optional/g, "<<: [*a, *b]"],
      holder("shared:\n  - &a { echoes: 'true' }\n  - &b { class: optional }"),
    ],
  ],
  ["manifest", "a hidden key", [[/class: optional/g, "<<: *spare"], holder(".spare: &spare { class: optional }")]],
  ["catalog", "anchors", [[/\{ type: object \}/g, "*any"], holder("any: &any { type: object }")]],
  [
    "baseline",
    "anchors",
    [[/\{ reason.*\}/g, "*gap"], holder("anchors: { gap: &gap { reason: word, expires: 2027-06-30 } }")],
  ],
  ["monitor config", "a merge", [[/interval: 1m30s/g, "<<: *often"], holder("common: &often { interval: 90s }")]],
  [
    "rule file",
    "a merge",
    [
      ["labels: {", "labels: &page {"],
      ["absent(up), labels: { severity: page", "absent(up), labels: { <<: *page"],
    ],
  ],
  [
    "promtool test",
    "a merge",
    [
      ["- { eval_time", "- &case { eval_time"],
      [/\{ eval_time: 2m, alertname: Gone.*/, "{ <<: *case, alertname: Gone }"],
    ],
  ],
  [
    "alertmanager.yml",
    "an alias",
    [
      ["receiver: chat", "receiver: &chat chat"],
      ["name: chat", "name: *chat"],
    ],
  ],
  ["prometheus.yml", "an alias", [["1m30s, evaluation_interval: 1m30s", "&t 90s, evaluation_interval: *t"]]],
])("%s with %s", (kind, _, edits) => {
  expect(loaded(kind, edited(kind, edits))).toEqual(loaded(kind, KINDS[kind].text));
});

test.each([
  ["scenario", "faults", "falts"],
  ["scenario", "tool-error", "tool-eror"],
  ["scenario", "structured", "structred"],
  ["config", "receiver", "reciever"],
  ["fake", "replicas", "replica"],
  ["fake", "optional", "optinal"],
  ["manifest", "boundedStrings", "boundedString"],
  ["manifest", "search", "serach"],
  ["catalog", "tools", "tool"],
  ["catalog in JSON", "tools", "Tools"],
  ["evidence", "maxAgeMs", "maxAge"],
  ["baseline", "expires", "expries"],
  ["monitor config", "interval", "intervall"],
  ["client profile", "maxNameLength", "maxNameLenght"],
  ["rule file", "labels", "lables"],
  ["promtool test", "input_series", "input_serie"],
  ["alertmanager.yml", "group_wait", "groupwait"],
  ["alertmanager.yml", "chat", "caht"],
  ["prometheus.yml", "scrape_interval", "scrape_intervall"],
  ["prometheus.yml", "metric_relabel_configs", "metric_relabel_config"],
  ["sample", "counter", "countr"],
])("%s: %s misspelt as %s", (kind, right, wrong) => {
  expect(() => loaded(kind, edited(kind, [[right, wrong]]))).toThrow(
    new RegExp(`file:\\d+[^]*Did you mean "${right}"`),
  );
});

test.each([
  ["scenario", [["at: 1m30s", "at: 90"]], "a duration with its unit"],
  ["scenario", [["false", "maybe"]], "expected boolean"],
  ["scenario", [holder("notes: &unused [a]")], 'unknown key "notes"'],
  ["config", [[/page: (.*)\nticket: .*/, "paeg: &both $1\nticket: *both"]], 'Did you mean "page"'],
  ["config", [holder("target: {}")], 'the key "target" is here twice'],
  ["config", [[/$/, "---\nformat: 1"]], "a second document"],
  ["config", [["format: 1", "format: *one"]], "no anchor &one"],
  ["catalog in JSON", [holder("// ours")], "invalid comment token"],
  // The real programs refuse these, so a pass would be false.
  ["rule file", [QUOTED], "in quotes"],
  ["alertmanager.yml", [QUOTED], "in quotes"],
  ["prometheus.yml", [QUOTED], "in quotes"],
])("%s with %j is refused for its cause", (kind, edits, cause) => {
  expect(() => loaded(kind, edited(kind, edits))).toThrow(cause);
});

describe("updating a baseline with anchors", () => {
  const text = "gaps:\n  one: &gap { reason: ours, unmet: { page: rule } }\n  two: *gap\n";
  const gapsAfter = (result) => parseBaseline(updatedBaseline({ file: "b.yaml", text }, [result])).value.gaps;
  const known = { reason: "ours", unmet: { page: "rule" } };

  test("keeps the alias of a gap that has closed", () => {
    expect(gapsAfter({ name: "one", status: "pass", expectations: [] })).toEqual({ two: known });
  });

  test.each([
    ["one", "two"],
    ["two", "one"],
  ])("changes %s alone", (name, other) => {
    const expectations = [{ expected: "page", status: "fail", brokenLink: "route" }];
    expect(gapsAfter({ name, status: "fail", expectations })).toEqual({
      [other]: known,
      [name]: { reason: "ours", unmet: { page: "route" } },
    });
  });
});

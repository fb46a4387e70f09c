// Every kind of file, after a trip through a web page or a chat.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseYaml } from "../../src/base/document.js";
import { parseDocuments } from "../../src/prometheus/files/yaml.js";
import { parseExposition } from "../../src/prometheus/scrape/exposition.js";
import { folderWith } from "../support/cli.js";
import { KINDS, NEIGHBOURS } from "./kinds.js";

const readers = {
  ours: (text) => parseYaml({ file: "f", text }).value,
  "Prometheus's": (text) => parseDocuments({ file: "f", text })[0].value,
};

describe.each(Object.entries(KINDS))("%s", (_, { text, load }) => {
  const loading = (saved) => () => load(join(folderWith({ ...NEIGHBOURS, file: saved }), "file"));

  test("in a Markdown fence", () => {
    expect(loading(`\`\`\`yaml\n${text}\`\`\`\n`)).toThrow(/file:1.*Markdown code fence/);
  });

  if (text.startsWith("{")) return;
  test("with no-break spaces", () => {
    expect(loading(text.replaceAll(" ", "\u00a0"))).toThrow(/file:\d.*no-break space/);
  });
});

describe.each(Object.entries(readers))("the YAML reader: %s", (_, read) => {
  test("names an odd space in place of any plain one", () => {
    const text = "a:\n  - b: c\n    d: { e: f, g: h }\n  - i\n";
    for (const { index } of text.matchAll(/ /g)) {
      for (const odd of "\u00a0\u2003\u200b\u3000") {
        expect(() => read(text.slice(0, index) + odd + text.slice(index + 1)), `at ${index}`).toThrow("(U+");
      }
    }
  });

  test.each([
    "a: Il est tombé\u00a0! Vite\u00a0!",
    'a: "\u00a0b:\u00a0c"',
    "a: |\n  \u00a0b:\u00a0c\n  ```\n  d\n  ```\ne: f",
    "a:\n  - >\n    ```\n    \u00a0b\n",
    "a: b, c:\u00a0d",
    "# a:\u00a0b\na: b # c\u00a0",
    "summary: Down\u00a0",
  ])("leaves prose alone: %j", (text) => expect(read(text)).toBeTypeOf("object"));
});

// Each answer is promtool's.
describe("Prometheus's YAML", () => {
  const read = readers["Prometheus's"];
  test.each(["\r", "\u0085", "\u2028"])("may end its lines in %j", (end) => {
    expect(read(`# c${end}a: b${end}c: d`)).toEqual({ a: "b", c: "d" });
  });

  test.each([
    ["# \u001b\na: b", "a control character"],
    ['a: "\u007f"', "a control character"],
    ["a: b\u2028c\nd: e", "line separator"],
    ["a: b\n\t\nc: d", "a tab"],
    ["a: b\n\t# c\nd: e", "a tab"],
    ["-\ta: b\n  c: d", "a tab"],
  ])("refuses %j", (text, cause) => expect(() => read(text)).toThrow(cause));

  test("may be JSON with tabs", () => expect(read('{\n\t"a": "b"\n\t\n}')).toEqual({ a: "b" }));
});

describe("a scrape", () => {
  const text = '# HELP a_total Calls.\n# TYPE a_total counter\na_total{b="c"} 1\n';
  const read = (text) => parseExposition({ file: "f", text });

  test.each([
    [text.replaceAll("\n", "\r"), "bare carriage return"],
    [`b 1\n# so\ra 1\n`, "bare carriage return"],
    [text.replaceAll("\n", "\u2028"), "line separator"],
    [text.replace("# TYPE", "#\u00a0TYPE"), "no-break space"],
    [text.replace("TYPE ", "TYPE\u00a0"), "no-break space"],
    [text.replace("1\n", "1\u00a0\n"), "no-break space"],
    ["# nothing yet\n# EOF\n", "has no metrics"],
  ])("%j is refused for its cause", (saved, cause) => expect(() => read(saved)).toThrow(cause));

  test("may hold anything in its help and its values", () => {
    const odd = text.replace("Calls.", "All\u00a0calls,\rreally.").replace('"c"', '"\u00a0\ra 1"');
    expect(read(odd).get("a_total").series).toHaveLength(1);
  });
});

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseYaml } from "../../src/base/document.js";
import { validate } from "../../src/base/validate.js";
import { refuseConfigElsewhere, withHarmlessBlanksFilled } from "../../src/setup/config/find.js";
import { configSchema } from "../../src/setup/config/schema.js";
import { folderWith, ROOT } from "../support/cli.js";

describe("a config in another folder", () => {
  const from = (cwd, files, options = {}) => {
    const folder = folderWith(Object.fromEntries([...files, join(cwd, "x")].map((file) => [file, ""])));
    return () => refuseConfigElsewhere(options, join(folder, cwd));
  };

  test.each([
    [".", ["deploy/firedrill.yaml"], "deploy/firedrill.yaml"],
    [".", [".ci/a/b/c/d/firedrill.yml"], ".ci/a/b/c/d/firedrill.yml"],
    ["src/a", ["firedrill.yaml"], "../../firedrill.yaml"],
    ["src", [".git", "deploy/firedrill.yaml"], "../deploy/firedrill.yaml"],
  ])("is named, from %s with %j", (cwd, files, found) => {
    expect(from(cwd, files)).toThrow(`Add --config ${join(found)},`);
  });

  test.each([
    [".", ["firedrill.yml", "a/firedrill.yaml"], {}],
    [".", ["node_modules/a/firedrill.yaml"], {}],
    ["repo", ["repo/.git", "firedrill.yaml", "other/firedrill.yaml"], {}],
    [".", ["a/firedrill.yaml"], { rules: ["r.yml"] }],
    [".", ["a/firedrill.yaml"], { config: "c.yaml" }],
  ])("is no matter from %s with %j and %j", (cwd, files, options) => {
    expect(from(cwd, files, options)).not.toThrow();
  });

  test("is no matter in our own checkout", () => {
    expect(() => refuseConfigElsewhere({}, ROOT)).not.toThrow();
  });
});

describe("blanks", () => {
  const read = (text) => validate(withHarmlessBlanksFilled(parseYaml({ file: "f.yaml", text })), configSchema).value;

  test.each(["", "\n", "# rules: a.yml\n", "---\n", "{}"])("%j is an empty config", (text) => {
    expect(() => read(text)).toThrow("this config is empty");
  });

  const keys = Object.keys(configSchema.shape).filter((key) => !["metrics", "skip", "unrelated"].includes(key));
  test.each([
    ...keys.map((key) => [`${key}:`, key]),
    ["page:\n  receiver:", "page.receiver"],
    ["alertmanager: { file: }", "alertmanager.file"],
    ["prometheus: { file: ~ }", "prometheus.file"],
    ["alerts: { outage: }", "alerts.outage"],
    ["expect: { outage: { panel: } }", "expect.outage.panel"],
    ["rules:\n  -", "rules[0]"],
  ])("%j is refused", (text, name) => expect(() => read(text)).toThrow(`${name} is blank`));

  test("what `init` leaves commented out still opens", () => {
    expect(read("metrics:\n  # a: { count: handler }").metrics).toEqual({});
    expect(read("metrics:\n  a:\n    count: handler\n    labels:\n      # b: c").metrics).toHaveProperty("a");
  });
});

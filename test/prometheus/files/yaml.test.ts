import { describe, expect, it } from "vitest";
import { unwrap } from "../../../src/prometheus/files/kubernetes.js";
import { parseDocuments } from "../../../src/prometheus/files/yaml.js";

const parse = (text) => parseDocuments({ file: "f.yml", text });
const under = (text, { line, column, length }) => text.split("\n")[line - 1].substr(column - 1, length);

describe("the reader of Prometheus's files", () => {
  it("keeps scalars as they were typed", () => {
    const [document] = parse("a: [1.0, on, 007, 2027-01-01, 1e3, 'null', null, ~, !!int 5, !vault x]");
    expect(document.value.a).toEqual(["1.0", "on", "007", "2027-01-01", "1e3", "null", null, null, "5", "x"]);
  });

  it("finds keys and items through documents, anchors and merge keys", () => {
    const text = "x: 1\n---\n---\nbase: &b\n  k: v # c\nlist:\n-\n- {a, <<: *b, z: 1}\n- &s text\n- *s\n";
    const [, document] = parse(text);
    expect(document.placeOf(["list", 1, "k"])).toMatchObject({ line: 5, column: 3, length: 1 });
    expect(under(text, document.placeOf(["list", 1, "z"]))).toBe("z");
    expect(document.at("list", 3).placeIn()).toMatchObject({ line: 9, column: 6, length: 4 });
    expect(document.placeOf(["list", 9, "none"])).toMatchObject({ line: 6 });
    expect(document.at("constructor").value).toBeUndefined();
  });

  it.each([
    ["plain", "e: sum(a)\n  / needle > 1 # c"],
    ["single-quoted", "e: 'a{b=''c''}\n  / needle'"],
    ["double-quoted", 'e: "a{b=\\"\\u00e9\\"}\\n\\\n  / needle"'],
    ["literal", "e: |- # c\n    a # 😀\n\n      / needle\nf: 1"],
    ["folded", "e: &x >\r\n  a\r\n  / needle\r\n"],
  ])("draws carets inside a %s scalar", (_, text) => {
    const scalar = parse(text)[0].at("e");
    const from = scalar.value.indexOf("needle");
    expect(under(text, scalar.placeIn(from, from + 6))).toBe("needle");
  });

  it("refuses alias bombs and loops", () => {
    const levels = Array.from({ length: 12 }, (_, i) => `a${i + 1}: &a${i + 1} [${`*a${i}, `.repeat(9)}]`);
    expect(() => parse(["a0: &a0 x", ...levels].join("\n"))).toThrow("aliases expand");
    expect(() => parse("a: &a [*a]")).toThrow("aliases expand");
  });

  it("gives the line of a syntax error, and names a template", () => {
    expect(() => parse("a: 1\na: 2")).toThrow("f.yml:2:1: invalid YAML: duplicated mapping key");
    expect(() => parse("{{- if .Values.on }}\na: 1\n{{- end }}")).toThrow("f.yml:1:1: this is an unrendered Helm");
    expect(() => parse("a:\n{% for x in y %}\n- b")).toThrow("f.yml:2:1: this is an unrendered template");
    expect(() => parse("a: |\n  {{ if $value }}x{{ end }}\nb: [")).toThrow("invalid YAML");
  });
});

describe("Kubernetes wrappers", () => {
  const open = (text) => unwrap({ file: "f.yml", text }, { kinds: ["PrometheusRule"], topKey: "groups" });

  it("opens lists, ConfigMaps and Secrets, and leaves other objects out", () => {
    const text = `kind: Deployment
---
kind: List
items:
- {kind: PrometheusRule, metadata: {name: a, namespace: n}, spec: {groups: []}}
- kind: ConfigMap
  data:
    run.sh: "groups: ["
    other.yml: "a: 1"
    rules.yml: |
      groups:
      - name: needle
- {kind: Secret, data: {rules: ${btoa("groups: []")}}}
`;
    const found = open(text);
    expect(found).toMatchObject([{ name: "a", namespace: "n" }, { key: "rules.yml" }, { kind: "Secret" }]);
    expect(under(text, found[1].document.at("groups", 0, "name").placeIn())).toBe("needle");
  });

  it("refuses a chart's template that happens to be valid YAML", () => {
    expect(() => open(`kind: PrometheusRule\nspec:\n  e: up{job="{{ .Values.job }}"}`)).toThrow(
      "f.yml:3:14: this is an",
    );
    expect(open(`kind: PrometheusRule\nspec:\n  e: '{{ .Values | join " " }}'`)).toHaveLength(1);
  });
});

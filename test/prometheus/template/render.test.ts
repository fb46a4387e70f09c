import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { TemplateError } from "../../../src/prometheus/template/ast.js";
import { compileTemplate } from "../../../src/prometheus/template/render.js";
import { INVALID, VALID } from "./cases.js";
import { ours, world } from "./support.js";

describe("templates", () => {
  it("render what Prometheus's newest functions give", () => {
    const texts = [
      "{{ toDuration 5400.5 }} {{ (toDuration 0.0015).Seconds }} {{ now }}",
      '{{ urlQueryEscape "a b&" }} {{ pathPrefix }}',
      "{{ range 3 }}{{ . }}{{ end }}",
    ];
    expect(Object.values(ours(texts))).toEqual(["1h30m0.5s 0.0015 0", "a+b%26 /base", "012"]);
    expect(() => compileTemplate("{{ now }}", 2)).toThrow('function "now" is not defined');
  });

  it("end when they recurse or loop without end", () => {
    const texts = [
      '{{ define "t" }}{{ template "t" }}{{ end }}{{ template "t" }}',
      "{{ range 999 }}{{ range 9999 }}{{ end }}{{ end }}",
    ];
    for (const text of Object.values(ours(texts))) expect(text).toMatch(/^<error expanding template/);
  });

  it.each(INVALID)("refuse %s", (text) => expect(() => compileTemplate(text, 3)).toThrow(TemplateError));

  it("either load and render, or are refused, whatever is cut out of them", () => {
    const context = { alert: "A", labels: { n: "1" }, value: 1, at: 0, major: 3, query: () => [], ...world };
    const cut = (text, from, length) => text.slice(0, from % text.length) + text.slice((from % text.length) + length);
    fc.assert(
      fc.property(fc.constantFrom(...VALID), fc.nat(200), fc.nat(12), (text, from, length) => {
        try {
          compileTemplate(cut(text, from, length), 3).render(context);
        } catch (error) {
          if (!(error instanceof TemplateError)) throw error;
        }
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});

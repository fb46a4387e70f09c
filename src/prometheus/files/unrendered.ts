import type { Place, Problem } from "../../base/problem.js";
import type { YamlSpan } from "./yaml-spans.js";

/** Only a chart has these. Alertmanager's own `.Values` is a list, so no field follows it. */
const HELM =
  /\{\{(?:[^{}\n]{0,200}?[\s($-])?(?:\.(?:Values|Release|Chart|Capabilities|Files)\.\w|include\s+"|toYaml\b)/;

/** Control flow where YAML's own structure should be. Inside a block of text, it may be Prometheus's. */
const CONTROL = /^[ \t]*(?:\{%|\{\{-?\s*(?:if|range|with|define)\b).*/m;

/** The problem to report if `text` is a template. In `broken` text, which is not YAML, weaker signs count too. */
export function unrenderedTemplate(
  text: string,
  placeAt: (span: YamlSpan) => Place,
  { broken = false } = {},
): Problem | undefined {
  const helm = HELM.exec(text);
  const match = helm ?? (broken && !/^[^#\n]*: +[|>][-+]?\s*$/m.test(text.split(CONTROL)[0]!) && CONTROL.exec(text));
  if (!match) return undefined;
  return {
    ...placeAt({ from: match.index, to: match.index + match[0].length }),
    message: `this is an unrendered ${helm ? "Helm " : ""}template`,
    next: "Render it first, and pass the result as a file or as - for standard input: helm template CHART | mcp-firedrill run --rules -",
  };
}

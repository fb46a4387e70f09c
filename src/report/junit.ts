import { printable } from "../base/printable.js";
import { effectiveStatus } from "../check/result/baseline.js";
import { accountOf, headlineOf, locatedMessage, unmetInOrder } from "./failures.js";
import type { Report, ScenarioResult } from "./result.js";

/** One test case for each run. An unknown result is an error, and a gap that the baseline knows of is skipped. */
export function junitReport({ scenarios, findings, notes }: Report): string {
  const count = (standing: string): number => scenarios.filter((result) => effectiveStatus(result) === standing).length;
  const totals = `tests="${scenarios.length}" failures="${count("fail")}" errors="${count("unknown")}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="mcp-firedrill" ${totals}>`,
    `  <testsuite name="mcp-firedrill" ${totals} skipped="${count("known")}">`,
    ...scenarios.map(testCase),
    `    <system-out>${escaped([...findings.map(locatedMessage), ...notes].join("\n"))}</system-out>`,
    "  </testsuite>",
    "</testsuites>",
    "",
  ].join("\n");
}

function testCase(result: ScenarioResult): string {
  const open = `    <testcase classname="${escaped(result.name)}" name="${escaped(`${result.name} (${result.protocol})`)}"`;
  const standing = effectiveStatus(result);
  if (standing === "pass") return `${open}/>`;
  const [first = result.baseline!] = unmetInOrder(result);
  const tag = standing === "fail" ? "failure" : "error";
  const inner =
    standing === "known"
      ? `<skipped message="${escaped(`known gap: ${result.baseline!.message}`)}"/>`
      : `<${tag} type="${result.brokenLink ?? result.baseline?.state ?? standing}" message="${escaped(`${headlineOf(result)}: ${first.message}`)}">${escaped(accountOf(result).join("\n"))}</${tag}>`;
  return `${open}>\n      ${inner}\n    </testcase>`;
}

/** XML has no way at all to write most control characters. */
function escaped(text: string): string {
  return printable(text)
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

import { readSource } from "../base/read.js";
import { audit, type Evidence } from "../mcp/convergence/audit.js";
import { evidenceIn } from "../mcp/convergence/evidence.js";
import { plainJson } from "./catalog-input.js";
import { EXIT, printJson } from "./output.js";

const EXIT_OF = { converged: EXIT.pass, stale: EXIT.fail, incomplete: EXIT.fail, unverifiable: EXIT.unknown };

export default async function auditFile(file: string, options: { json?: boolean }): Promise<void> {
  const result = audit(await loadEvidence(file));
  if (options.json) printJson(result);
  else console.log(`${result.verdict}: ${result.reason}\nNext: ${result.next}`);
  process.exitCode = EXIT_OF[result.verdict];
}

async function loadEvidence(file: string): Promise<Evidence> {
  const source = readSource(file);
  const plain = evidenceIn(plainJson(source));
  if (!("path" in plain)) return plain;
  const { errorAt, parseData } = await import("../mcp/catalog/json-file.js");
  const located = parseData(source);
  const evidence = evidenceIn(located.value);
  if ("path" in evidence) throw errorAt(located, evidence);
  return evidence;
}

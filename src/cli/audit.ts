import { jsonOrNothing } from "../base/json.js";
import { InputError } from "../base/problem.js";
import { readSource } from "../base/read.js";
import { audit, type Evidence } from "../mcp/convergence/audit.js";
import { evidenceIn } from "../mcp/convergence/evidence.js";
import type { ProgramFlags } from "./audit-program.js";
import { EXIT, printJson } from "./output.js";

const EXIT_OF = { converged: EXIT.pass, stale: EXIT.fail, incomplete: EXIT.fail, unverifiable: EXIT.unknown };

export default async function auditCommand(words: string[], options: ProgramFlags): Promise<void> {
  const dashes = process.argv.indexOf("--");
  const command = dashes < 0 ? [] : process.argv.slice(dashes + 1);
  if (command[0] && command.length === words.length)
    return (await import("./audit-program.js")).auditProgram(command, options);
  if (words.length > 1 || dashes >= 0)
    throw new InputError({
      message: "audit takes one file of evidence, or a program after --",
      next: "To audit an agent, write: mcp-firedrill audit -- python agent.py",
    });
  if (options.maxAge !== undefined)
    throw new InputError({ message: "--max-age is for a program", next: 'In a file of evidence, write "maxAgeMs".' });
  if (options.withholds)
    throw new InputError({ message: "--withholds is for a program", next: "Leave it out for a file of evidence." });
  return auditFile(words[0]!, options);
}

async function auditFile(file: string, options: { json?: boolean }): Promise<void> {
  const result = audit(await loadEvidence(file));
  if (options.json) printJson(result);
  else console.log(`${result.verdict}: ${result.reason}\nNext: ${result.next}`);
  process.exitCode = EXIT_OF[result.verdict];
}

async function loadEvidence(file: string): Promise<Evidence> {
  const source = readSource(file);
  const plain = evidenceIn(jsonOrNothing(source.text));
  if (!("path" in plain)) return plain;
  const { errorAt, parseData } = await import("../mcp/catalog/json-file.js");
  const located = parseData(source);
  const evidence = evidenceIn(located.value);
  if ("path" in evidence) throw errorAt(located, evidence);
  return evidence;
}

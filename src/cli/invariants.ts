import { parseDuration } from "../base/duration.js";
import { printable } from "../base/printable.js";
import { InputError } from "../base/problem.js";
import { didYouMean, nearest } from "../base/suggest.js";
import { digestOf, hashItems } from "../mcp/catalog/digest.js";
import {
  checkEach,
  DEFAULT_INVARIANT_SEED,
  type DigestText,
  describeResult,
  type Result,
} from "../mcp/catalog/invariants/check.js";
import { KNOWN_FIELDS } from "../mcp/catalog/invariants/generators.js";
import { workingProgram } from "./digest-program.js";
import { refuseBareDashes, wholeNumber } from "./options.js";
import { EXIT, printJson } from "./output.js";

interface Flags {
  fields?: string[];
  exact?: boolean;
  seed?: string;
  runs?: string;
  timeout: string;
  json?: boolean;
}

/** Each case costs a process or two, so a program gets fewer of them than a function. */
const FOR_A_PROGRAM = { runs: 2, shrinks: 60 };

export default async function invariants(command: string[], flags: Flags): Promise<void> {
  refuseBareDashes();
  const fields = flags.fields && fieldsIn(flags.fields);
  const seed = flags.seed === undefined ? DEFAULT_INVARIANT_SEED : wholeNumber("--seed", flags.seed);
  const options = {
    ...(command.length > 0 && FOR_A_PROGRAM),
    ...(flags.runs !== undefined && { runs: wholeNumber("--runs", flags.runs) }),
    fields,
    exact: flags.exact,
    seed,
  };
  const ours: DigestText = async (input) => {
    const { tools } = JSON.parse(input);
    return fields ? hashItems(tools, fields) : digestOf(tools);
  };
  const program = command.length > 0 ? await workingProgram(command, timeoutOf(flags.timeout)) : undefined;
  const results: Result[] = [];
  for await (const result of checkEach(program?.digest ?? ours, options)) {
    const { counterexample } = result;
    const stderr = counterexample && !counterexample.error && program?.stderrOf(counterexample.inputs);
    if (stderr) counterexample.stderr = stderr;
    results.push(result);
    if (!flags.json) console.log(printable(describeResult(result, (kept) => `--fields ${kept.join(",")}`)));
  }
  const count = (wanted: Result["status"]): number => results.filter(({ status }) => status === wanted).length;
  const skipped = count("skip") > 0 ? `, ${count("skip")} skipped until the failures are fixed` : "";
  if (flags.json) printJson({ seed, invariants: results });
  else console.log(`\n${count("pass")} passed, ${count("fail")} failed${skipped}. Replay with --seed ${seed}.`);
  if (!program) console.error("That tested mcp-firedrill's own digest. To test yours, give its command after --.");
  process.exitCode = count("fail") > 0 ? EXIT.fail : EXIT.pass;
}

function timeoutOf(deadline: string): number {
  const timeout = parseDuration(deadline);
  if (timeout) return timeout;
  throw new InputError({ message: `--timeout cannot be "${deadline}"`, next: "Give a duration, such as 10s." });
}

function fieldsIn(words: string[]): string[] {
  const fields = [...new Set(words.flatMap((word) => word.split(/[\s,]+/)).filter(Boolean))];
  const isMistaken = (field: string): boolean =>
    !KNOWN_FIELDS.includes(field) && (field.includes(".") || nearest(field, KNOWN_FIELDS.slice(0, -1)).length > 0);
  const mistake = fields.length === 0 ? "" : fields.find(isMistaken);
  if (mistake === undefined) return fields;
  throw new InputError({
    message: `--fields takes a tool's top-level fields, and "${mistake}" isn't one`,
    next: didYouMean(mistake, KNOWN_FIELDS.slice(0, -1)),
  });
}

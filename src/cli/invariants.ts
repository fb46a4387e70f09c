import { parseDuration } from "../base/duration.js";
import { printable } from "../base/printable.js";
import { InputError } from "../base/problem.js";
import { didYouMean, nearest } from "../base/suggest.js";
import { digestOf, hashItems } from "../mcp/catalog/digest.js";
import {
  checkInvariant,
  DEFAULT_INVARIANT_SEED,
  type DigestText,
  describeResult,
  invariantsOf,
  type Result,
} from "../mcp/catalog/invariants/check.js";
import { KNOWN_FIELDS, toolWith } from "../mcp/catalog/invariants/generators.js";
import { programDigest } from "./digest-program.js";
import { wholeNumber } from "./options.js";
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
  const digest = command.length > 0 ? await workingProgram(command, flags.timeout) : ours;
  const results: Result[] = [];
  for (const invariant of invariantsOf(options)) {
    results.push(await checkInvariant(invariant, digest, options));
    if (!flags.json) console.log(printable(describeResult(results.at(-1)!)));
  }
  const failed = results.filter(({ status }) => status === "fail").length;
  if (flags.json) printJson({ seed, invariants: results });
  else console.log(`\n${results.length - failed} passed, ${failed} failed. Replay with --seed ${seed}.`);
  process.exitCode = failed > 0 ? EXIT.fail : EXIT.pass;
}

async function workingProgram(command: string[], deadline: string): Promise<DigestText> {
  const timeout = parseDuration(deadline);
  if (!timeout)
    throw new InputError({ message: `--timeout cannot be "${deadline}"`, next: "Give a duration, such as 10s." });
  const digest = programDigest(command, timeout);
  await digest(JSON.stringify({ tools: [toolWith()] }), false).catch((error: Error) => {
    throw new InputError({
      message: `${command.join(" ")} gave no digest for a catalog of one tool: ${error.message}`,
      next: 'It must read {"tools": […]} on stdin, print a digest and exit with 0.',
    });
  });
  return digest;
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

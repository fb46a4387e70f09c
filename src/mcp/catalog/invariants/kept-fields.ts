// Which of a tool's fields a digest reads at all.
import { canonical } from "../digest.js";
import type { Tool } from "../tool.js";
import { filled, KNOWN_FIELDS, toolWith } from "./generators.js";
import { makeCase } from "./invariant.js";
import { REAL_CHANGES } from "./realistic.js";

type Digest = (input: string, isFresh: boolean) => Promise<string>;

interface Evidence {
  inputs: string[];
  digests: string[];
}

/** A digest that keeps only a part of a field, such as a schema's `properties`, sees one of these. */
function changesOf(field: string): Tool[][][] {
  const holding = (content: string): Tool[] => [toolWith({ [field]: filled(field, content) })];
  const contentIn = ([tool]: Tool[]): string => canonical(tool![field] ?? null);
  const real = (of: string): Tool[][][] =>
    REAL_CHANGES.filter(([a, b]) => canonical(a![0]![of] ?? null) !== canonical(b![0]![of] ?? null));
  const moved = (pair: Tool[][]): Tool[][] => pair.map(([tool]) => [toolWith({ [field]: tool!.inputSchema })]);
  return [
    [holding("a"), holding("b")],
    [[toolWith()], holding("b")],
    ...(field === "outputSchema" ? real("inputSchema").map(moved) : real(field)),
  ].filter(([a, b]) => contentIn(a!) !== contentIn(b!));
}

/** Undefined if the digest sees some change of the field. A crash is for the invariants to report. */
async function blindnessTo(field: string, digest: Digest): Promise<Evidence | undefined> {
  let first: Evidence | undefined;
  for (const pair of changesOf(field)) {
    const { inputs } = makeCase(...pair);
    const digests = await Promise.all(inputs.map((input) => digest(input, false))).catch(() => undefined);
    if (!digests || digests[0] !== digests[1]) return undefined;
    first ??= { inputs, digests };
  }
  return first;
}

/** `ignored` are those of `fields` that it never sees. `kept` are the others, and with those, any more that it sees. */
export async function fieldsKept(
  digest: Digest,
  fields: readonly string[],
): Promise<{ kept: string[]; ignored: string[]; evidence: Evidence | undefined }> {
  const blind = new Map<string, Evidence>();
  const look = async (among: readonly string[]): Promise<void> => {
    for (const field of among) {
      const evidence = await blindnessTo(field, digest);
      if (evidence) blind.set(field, evidence);
    }
  };
  await look(fields);
  const ignored = [...blind.keys()];
  const others = ignored.length > 0 ? KNOWN_FIELDS.filter((field) => !fields.includes(field)) : [];
  await look(others);
  const kept = [...fields, ...others].filter((field) => !blind.has(field));
  return { kept, ignored, evidence: blind.get(ignored[0]!) };
}

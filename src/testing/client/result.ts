import type { Status } from "../../check/judge/check-result.js";
import type { Verdict } from "../../mcp/catalog/verdict.js";
import type { Evidence } from "../../mcp/convergence/audit.js";

/** How a client fared in one scenario, on one era of the protocol. */
export interface ClientResult {
  client: string;
  name: string;
  /** It passes unless a sound client would have done better. It is unknown where the evidence is missing. */
  status: Status;
  /** The one that the client chose within the era. If it never talked to the server, the one that was tried. */
  protocol: string;
  /** The worst that it had once its time to catch up was over. */
  verdict: Verdict;
  reason: string;
  next: string;
  /** How what it offered then differed from the server's tools, its tidying aside. */
  differences: string[];
  /** What it does to a tool that it has just read. */
  tidying: string[];
  /** The scenario's protocol versions that the client doesn't speak. They have no result, unless it speaks none. */
  unspoken: string[];
  /** That of a client which reads every page, follows every signal, reconnects, and has the same `maxAge`. */
  soundVerdict?: Verdict;
  evidence: Evidence;
}

/** A trial's own result names its protocol as unspoken if the client didn't speak it. */
function isSpoken({ unspoken }: ClientResult): boolean {
  return unspoken.length === 0;
}

/**
 * Leaves out an era that the client doesn't speak, and says so in the scenario's other results. It stays, as unknown,
 * if the scenario has no other, or if the client did speak it in another scenario.
 */
export function withoutUnspoken(results: ClientResult[]): ClientResult[] {
  const spoken = results.filter(isSpoken);
  const isLeftOut = (result: ClientResult): boolean =>
    !isSpoken(result) &&
    spoken.some(({ name }) => name === result.name) &&
    !spoken.some(({ protocol }) => protocol === result.protocol);
  return results
    .filter((result) => !isLeftOut(result))
    .map((result) => ({
      ...result,
      unspoken: results.filter(({ name }) => name === result.name).flatMap(({ unspoken }) => unspoken),
    }));
}

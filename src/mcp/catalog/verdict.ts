/** From best to worst. */
export const VERDICTS = ["converged", "unverifiable", "stale", "incomplete"] as const;
export type Verdict = (typeof VERDICTS)[number];

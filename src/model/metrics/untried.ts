// The failures of which nobody knows how a family counts them.

import { CLIENT_CLOSED } from "../../mcp/protocol/outcome.js";
import type { ExchangeKind } from "../recording.js";

export const UNTRIED = [
  "is_error",
  "raised",
  "unknown_tool",
  "dependency_error",
  "dependency_timeout",
  "hang_ups",
  "4xx",
  "5xx",
  "own_answers",
] as const;
export type Untried = (typeof UNTRIED)[number];

/** The first of a family's untried failures that is among these exchanges. `source` is its layer. */
export function untriedAmong(
  untried: readonly Untried[],
  source: string,
  kinds: readonly ExchangeKind[],
): Untried | undefined {
  const failed = kinds.filter(({ layer, outcome }) => layer === "dependency" && outcome !== "ok");
  // Where a dependency fails, the tool's error is only its echo.
  const ofTools =
    failed.length > 0 ? [] : kinds.filter((one) => one.layer === "handler" && one.outcome === "tool_error");
  const isTimeout = ({ outcome }: ExchangeKind): boolean => outcome === "dependency_timeout" || outcome === "timeout";
  const here = kinds.filter(({ layer }) => layer === source);
  const happened: Record<Untried, boolean> = {
    is_error: ofTools.some(({ isReturned }) => isReturned),
    raised: ofTools.some(({ isReturned, errorCode }) => !isReturned && !errorCode),
    unknown_tool: here.some(({ outcome }) => outcome === "unknown_tool"),
    dependency_error: failed.some((one) => !isTimeout(one)),
    dependency_timeout: failed.some(isTimeout),
    hang_ups: (source === "dependency" ? kinds : here).some(({ ending }) => ending === "hang_up"),
    "4xx": here.some(({ httpStatus, isOwnAnswer }) => httpStatus > 400 && httpStatus < CLIENT_CLOSED && !isOwnAnswer),
    "5xx": here.some(({ httpStatus, isOwnAnswer }) => httpStatus >= 500 && !isOwnAnswer),
    own_answers: here.some(({ isOwnAnswer }) => isOwnAnswer),
  };
  return untried.find((one) => happened[one]);
}

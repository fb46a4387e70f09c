import type { FamilyResult } from "./family-result.js";
import type { Setting } from "./settings.js";

/** One that is on no page, though its process's was read, may be unborn or may have been renamed. */
export const isUndecided = ({ claim, why, isAwaited }: FamilyResult): boolean =>
  claim === "kept" && (why === "drowned" || isAwaited === true);

/** Where no family could be measured, the pages may not be this server's, so they are no ground to change the config. */
export function calibrationStatus(
  families: FamilyResult[],
  settings: Setting[],
  isCheck: boolean,
): "pass" | "fail" | "unknown" {
  const measured = families.filter(({ state }) => state === "measured");
  if (!isCheck) return measured.length > 0 ? "pass" : "unknown";
  if (families.some(({ contradiction }) => contradiction) || settings.some(({ was }) => was !== undefined))
    return "fail";
  return measured.some(({ claim }) => claim) && !families.some(isUndecided) ? "pass" : "unknown";
}

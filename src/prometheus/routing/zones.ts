import { DAY, HOUR, MINUTE } from "../../base/duration.js";
import { memo } from "../../base/memo.js";

const WEEK = 7 * DAY;

/** Intl also takes abbreviations such as PST, which the zone database doesn't have. */
const SHORT_ZONES = new Set("CET EET EST GMT HST MET MST PRC ROC ROK UCT UTC WET".split(" "));

const formatOf = memo((timeZone: string) => new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" }));

/** Whether this is a name of the IANA zone database, in its own capitals. */
export function isZone(zone: string): boolean {
  if (zone === "UTC") return true;
  if (!/^[A-Z][^/]*(\/[A-Z][^/]*)*$/.test(zone) || (zone.length === 3 && !SHORT_ZONES.has(zone))) return false;
  try {
    const canonical = formatOf(zone).resolvedOptions().timeZone;
    return canonical === zone || canonical.toLowerCase() !== zone.toLowerCase();
  } catch {
    return false;
  }
}

function askOffset(zone: string, at: number): number {
  const [, sign, hours = 0, minutes = 0] = /GMT(?:(.)(\d+):(\d+))?/.exec(formatOf(zone).format(at))!;
  return (sign === "+" ? 1 : -1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
}

const weeklyOffsets = memo((zone: string) => memo((week: number) => askOffset(zone, week * WEEK)));

/** How far the zone's clock is ahead of UTC, in milliseconds. */
export function offsetAt(zone: string, at: number): number {
  if (zone === "UTC") return 0;
  // Intl is slow, so it is asked about the instant itself only in a week when the clocks change.
  const [offsetOf, week] = [weeklyOffsets(zone), Math.floor(at / WEEK)];
  return offsetOf(week) === offsetOf(week + 1) ? offsetOf(week) : askOffset(zone, at);
}

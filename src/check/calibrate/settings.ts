// The keys at the top of firedrill.yaml that a calibration bears on.

import { formatDuration, SECOND } from "../../base/duration.js";
import type { ConfigFile } from "../../setup/config/schema.js";
import type { Calibration } from "./calibration.js";

export interface Setting {
  key: "dependency_timeout" | "dependency_errors" | "background";
  value: string;
  /** What holds until now, if the server contradicts it. */
  was?: string | undefined;
}

const DEFAULT_TIMEOUT = 5 * SECOND;
/** Requests a minute. A laptop has no health checks, and production has. */
const LEAST_BACKGROUND = 12;

/** A busy server answers some time after its timeout, and never before. */
function isTimeout(stated: number, measured: number): boolean {
  return Math.abs(stated - measured) <= Math.max(stated / 5, measured > stated ? 500 : 200);
}

/** `outlasted` is the time limit, if the server waited for its dependency throughout. */
export function settingsOf(calibration: Calibration, file: ConfigFile, outlasted: number | undefined): Setting[] {
  const { dependencyTimeout, dependencyErrors, background } = calibration;
  const settings: Setting[] = [];
  const stated = file.dependency_timeout ?? DEFAULT_TIMEOUT;
  const was = stated === "none" ? stated : formatDuration(stated);
  if (dependencyTimeout !== undefined) {
    const isNear = stated !== "none" && isTimeout(stated, dependencyTimeout);
    if (!isNear) settings.push({ key: "dependency_timeout", value: formatDuration(dependencyTimeout), was });
    else if (file.dependency_timeout === undefined)
      settings.push({ key: "dependency_timeout", value: formatDuration(dependencyTimeout) });
  } else if (outlasted !== undefined && stated !== "none" && stated < outlasted) {
    settings.push({ key: "dependency_timeout", value: "none", was });
  }
  if (dependencyErrors && dependencyErrors !== file.dependency_errors) {
    const until = file.dependency_errors ?? "raised";
    settings.push({
      key: "dependency_errors",
      value: dependencyErrors,
      was: until === dependencyErrors ? undefined : until,
    });
  }
  // A rate that the user gave is production's, which this server need not have.
  if (background !== undefined && file.background === undefined)
    settings.push({ key: "background", value: `${Math.max(LEAST_BACKGROUND, background)}/m` });
  return settings;
}

// The defaults that kept a fault from the rules. Each is one setting.

import { listed } from "../../base/words.js";
import type { HidingDefault } from "../../model/metrics/hidden.js";
import type { Config } from "../../setup/config/config.js";
import type { Detail } from "../result.js";

const TAKEN: Record<HidingDefault["key"], string> = {
  is_error: "to count a returned isError as a success",
  hang_ups: "not to notice a caller that hangs up",
  own_answers: "to count only what the gateway forwards",
  background: "to count health checks and scrapes too",
  monitor_calls: "to show nothing of calls, as the monitor's manifest has no `synthetic`",
};

export function explainDefault({ key, otherwise, families }: HidingDefault, config: Config): Detail {
  const isOwnKey = key === "monitor_calls";
  return {
    ...(config.file && config.placeOf(isOwnKey ? [] : ["metrics", families[0]!])),
    message: `${listed(families)} ${families.length > 1 ? "are" : "is"} taken ${TAKEN[key]}`,
    next: `If that is wrong, set \`${key}: ${otherwise}\` ${isOwnKey ? "in firedrill.yaml" : "in its declaration"}.`,
  };
}

import type { Outcome } from "../../mcp/protocol/outcome.js";
import type { Recording } from "../../model/recording.js";
import type { RequestCounts, Silence } from "../../prometheus/api/alertmanager.js";
import type { Tally } from "../proxy/chaos.js";
import type { ReceivedNotification } from "../stack/pager.js";
import type { AlertWatch } from "./alert-watch.js";

/** All that a drill has observed so far. The checks' times count from `start`; the others are Unix milliseconds. */
export interface DrillEvidence extends Pick<Recording, "events" | "touched"> {
  start: number;
  end: number;
  /** When the last fault lifts, from `start`. */
  lifted: number;
  /** When the faults of a game day's scenario before this one lifted. */
  earlierLifted?: number | undefined;
  /** By fault. */
  tallies: ReadonlyMap<string, Tally>;
  outcomes: Iterable<Outcome>;
  /** The faults that met nothing but the drill's own requests, which only the server's metrics can see. */
  unwitnessed: string[];
  watch: Pick<AlertWatch, "alerts" | "held" | "failures" | "isEvaluated">;
  heard: ReceivedNotification[];
  /** The id of the drill's own silence. */
  ownSilence?: string | undefined;
  silences: Silence[];
  /** Alertmanager's counts around the drill, each undefined if it was not read. Absent until the drill is over. */
  requestCounts?: Record<"before" | "after", RequestCounts | undefined> & {
    /** All that the webhook had heard when `after` was read, which may be more than `heard`. */
    copies: ReceivedNotification[];
  };
  /** Why it ended early. */
  aborted?: string | undefined;
}

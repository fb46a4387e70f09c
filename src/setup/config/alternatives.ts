// What a stack may have several of, so that each is judged. It is plain data, as the published types reach it.
import type { Place } from "../../base/problem.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Relabelling } from "../../prometheus/scrape/relabel.js";

/** The server's targets that have the same labels. */
export interface TargetGroup {
  /** With those under `target`, and without `instance`. */
  labels: Labels;
  /** Of all the server's targets, its own first. */
  instances: string[];
  place: Place;
}

export interface AlertmanagerEntry {
  /** Its first address, its Service, or else its number. This is its name under `vouch`. */
  name: string;
  place: Place;
  /** The steps for all Alertmanagers, and then its own. */
  relabelling: Relabelling[];
}

// What the two general faults, `answer` and `patch`, have in common.
import { z } from "zod";
import { LAYERS } from "../../src/model/recording.js";
import { headerName } from "../http-parts.js";
import type { Fault } from "./fault.js";

export const WHERE = {
  layer: z.enum(LAYERS).describe("Where the fault acts. This decides which metrics see it."),
  every_path: z.boolean().default(false).describe("Whether it also affects health checks and all other paths."),
};

/** A wrong length would make a client wait, or read on into the next reply. */
export const ownHeaderName = headerName.refine(
  (name) => name !== "content-length" && name !== "transfer-encoding",
  "this header follows from the body",
);

/** `toldToModels`: it writes into the catalog or the instructions. */
export function exposureOf(headers: Record<string, unknown>, toldToModels: boolean): Fault["exposes"] {
  if (toldToModels) return "changes what a model is told";
  const leadsAway = headers.location || /https?:/i.test(String(headers["www-authenticate"]));
  return leadsAway ? "sends clients, and perhaps their tokens, to another address" : undefined;
}

import { dependencyHangs } from "./dependency-hangs.js";
import type { Fault } from "./fault.js";
import { invalidOutput } from "./invalid-output.js";
import { serverError } from "./server-error.js";
import { slowHandler } from "./slow-handler.js";
import { tokenExpired } from "./token-expired.js";
import { toolAdded } from "./tool-added.js";
import { toolError } from "./tool-error.js";
import { toolRemoved } from "./tool-removed.js";

const ALL: Fault[] = [
  dependencyHangs,
  invalidOutput,
  serverError,
  slowHandler,
  tokenExpired,
  toolAdded,
  toolError,
  toolRemoved,
];

export const FAULTS: ReadonlyMap<string, Fault> = new Map(ALL.map((fault) => [fault.name, fault]));

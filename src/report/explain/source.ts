import { statSync } from "node:fs";
import type { Problem } from "../../base/problem.js";
import type { Source } from "../../base/read.js";
import { readShared } from "../../prometheus/files/kubernetes.js";
import type { Detail } from "../result.js";

/** Reports get posted on pull requests, and an Alertmanager config on one line, or in base64, holds its secrets. */
export const MAY_HOLD_SECRET = /(url|key|token|secret|password|credentials)\\?["']?\s*:|[A-Za-z\d+/]{60}/i;

/** Adds the text of the line that a problem points at. A pipe can't be read twice, so those `loaded` come first. */
export function withSource<T extends Problem>(problem: T, loaded: Source[]): T & Detail {
  const { file, line } = problem;
  if (file === undefined || line === undefined) return problem;
  const path = file === "<stdin>" ? "-" : file;
  const canRead = path === "-" || statSync(path, { throwIfNoEntry: false })?.isFile();
  const found = loaded.find((one) => one.file === file) ?? (canRead ? readShared(path) : undefined);
  const source = found?.text.split(/\r\n?|\n/, line)[line - 1];
  return source === undefined || MAY_HOLD_SECRET.test(source) ? problem : { ...problem, source };
}

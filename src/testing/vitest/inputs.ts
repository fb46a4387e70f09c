// Rule files are read, not imported, so vitest doesn't know that a test depends on them. A test file's `meta` tells it.
import { resolve } from "node:path";
import { TestRunner } from "vitest";
import { READS } from "../../base/read.js";

declare module "vitest" {
  interface TaskMeta {
    firedrillInputs?: string[];
  }
}

export function noteInputs(): void {
  READS.subscribe((path) => {
    const { meta } = TestRunner.getCurrentSuite().file;
    const input = resolve(path as string);
    meta.firedrillInputs ??= [];
    if (!meta.firedrillInputs.includes(input)) meta.firedrillInputs.push(input);
  });
}

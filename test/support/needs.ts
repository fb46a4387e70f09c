import { existsSync } from "node:fs";
import { join } from "node:path";

/** The path of a file in the public corpus. */
export const corpus = (...parts) => join(process.env.FIREDRILL_CORPUS ?? "no-corpus", ...parts);

/** The path of a real program, from the set of Prometheus 2 or 3 that `.ci/install-tools` unpacks. */
export const tool = (name, major = 3) => join(process.env.FIREDRILL_TOOLS ?? "no-tools", String(major), "bin", name);

/** What some tests need besides Node. Use as `describe.skipIf(!has.corpus)`. In CI a missing one fails the run. */
export const has = {
  corpus: existsSync(corpus("mcp-schema")),
  tools: existsSync(tool("promtool", 2)) && existsSync(tool("promtool", 3)),
};

export const HOW_TO_GET = {
  corpus: "the public corpus: set FIREDRILL_CORPUS to its folder",
  tools: "the real Prometheus and Alertmanager: run .ci/install-tools FOLDER, and set FIREDRILL_TOOLS to it",
};

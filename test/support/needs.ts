import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The path of a file in the public corpus. */
export const corpus = (...parts) => join(process.env.FIREDRILL_CORPUS ?? "no-corpus", ...parts);

/** The path of a real program, from the set of Prometheus 2 or 3 that `.ci/install-tools` unpacks. */
export const tool = (name, major = 3) => join(process.env.FIREDRILL_TOOLS ?? "no-tools", String(major), "bin", name);

/** The official conformance suite doesn't start on Node 20. */
export const NEWER_NODE = join(process.env.FIREDRILL_TOOLS ?? "no-tools", "node", "bin", "node");

/** Python with FastMCP, or Traefik, for the lab. */
export const labTool = (name) => join(process.env.FIREDRILL_TOOLS ?? "no-tools", "lab", "bin", name);

export const victoriaMetrics = join(process.env.FIREDRILL_TOOLS ?? "no-tools", "victoria", "bin", "victoria-metrics");

/** The agent frameworks that examples/agents pins. They need the newer Node. */
export const FRAMEWORKS = join(process.env.FIREDRILL_TOOLS ?? "no-tools", "agents", "node_modules");

/** Renders the chart in monitoring/. */
export const helm = join(process.env.FIREDRILL_TOOLS ?? "no-tools", "helm", "bin", "helm");

/** Podman, with the images that `.ci/install-containers` makes. */
export const podman = join(process.env.FIREDRILL_TOOLS ?? "no-tools", "containers", "podman");

/** Debian's Chromium, if it is on PATH. */
export const chromium = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find((path) => existsSync(path));

/** What some tests need besides Node. Use as `describe.skipIf(!has.corpus)`. In CI a missing one fails the run. */
export const has = {
  conformance: existsSync(NEWER_NODE),
  corpus: existsSync(corpus("mcp-schema")),
  tools: existsSync(tool("promtool", 2)) && existsSync(tool("promtool", 3)),
  lab: existsSync(labTool("python")) && existsSync(labTool("traefik")),
  victoria: existsSync(victoriaMetrics),
  helm: existsSync(helm),
  frameworks: existsSync(FRAMEWORKS) && existsSync(NEWER_NODE),
  containers: existsSync(podman),
  browser: chromium !== undefined,
};

export const HOW_TO_GET = {
  conformance: "Node 24, for the conformance suite: run .ci/install-tools FOLDER, and set FIREDRILL_TOOLS to it",
  corpus: "the public corpus: set FIREDRILL_CORPUS to its folder",
  tools: "the real Prometheus and Alertmanager: run .ci/install-tools FOLDER, and set FIREDRILL_TOOLS to it",
  lab: "FastMCP and Traefik, for the lab: run .ci/install-tools FOLDER, and set FIREDRILL_TOOLS to it",
  victoria: "VictoriaMetrics: run .ci/install-tools FOLDER, and set FIREDRILL_TOOLS to it",
  helm: "Helm: run .ci/install-tools FOLDER, and set FIREDRILL_TOOLS to it",
  frameworks: "the agent frameworks: run .ci/install-tools FOLDER, and set FIREDRILL_TOOLS to it",
  containers: "Podman and an image of those programs: run .ci/install-containers on the same FOLDER",
  browser: "a browser: put Chromium on PATH as `chromium` (on Debian, apt-get install chromium)",
};

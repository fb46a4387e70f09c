// firedrill.yaml as `calibrate` reads it: its metrics and sample may be out of date, which is what it is there to mend.

import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { attemptInto } from "../../base/attempt.js";
import { type Located, parseYaml } from "../../base/document.js";
import { readSource, type Source } from "../../base/read.js";
import { validate } from "../../base/validate.js";
import type { JobTargets } from "../../check/calibrate/job.js";
import { jobName } from "../../prometheus/config/file.js";
import { readJob } from "../../prometheus/config/job.js";
import { CONFIG_NAMES, withHarmlessBlanksFilled } from "../../setup/config/find.js";
import { readPrometheus } from "../../setup/config/prometheus.js";
import { type ConfigFile, configSchema } from "../../setup/config/schema.js";
import { usage } from "../target-options.js";

export interface OpenConfig {
  source: Source;
  written: ConfigFile;
  /** A path in the file, as a path from here. */
  near(path: string): string;
}

export function validated(source: Source): Located<ConfigFile> {
  return validate(withHarmlessBlanksFilled(parseYaml(source)), configSchema);
}

export function openConfig(given: string | undefined): OpenConfig {
  const file = given ?? CONFIG_NAMES.find((name) => existsSync(name));
  if (file === undefined || file === "-")
    throw usage(
      "there is no firedrill.yaml to calibrate",
      "Run `mcp-firedrill init` first, or name the file with --config.",
    );
  const source = readSource(file);
  return {
    source,
    written: validated(source).value,
    near: (path) => (isAbsolute(path) ? path : join(dirname(file), path)),
  };
}

/** None if the config names no prometheus.yml. `run` tells of one that can't be read. */
export function staticJobs({ written: { prometheus }, near }: OpenConfig): JobTargets[] {
  const jobs = attemptInto([])(() => {
    const file = prometheus?.file === undefined ? undefined : readPrometheus(near(prometheus.file));
    return file?.jobs.map((node) => ({
      name: jobName(node),
      targets: readJob(node, file, prometheus?.version ?? 3).targets.kept.map((labels) => ({
        address: labels.__address__ ?? "",
        job: labels.job ?? "",
      })),
    }));
  });
  return jobs ?? [];
}

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Plugin } from "vitest/config";
import type { BaseSequencer, TestProject, TestSpecification, Vitest } from "vitest/node";
import { GUEST } from "./shard.js";

const SETUP = fileURLToPath(new URL("shard-setup.js", import.meta.url));

/** A run has one sequencer, however many of its projects have the plugin. */
const projectsOf = new WeakMap<Vitest, Set<TestProject>>();

/**
 * Under `--shard`, a file that mentions `testScenarios` runs on every shard, with that shard's part of the scenarios.
 * The file's other tests run once, on the shard that vitest chose for it. On the other shards the file is named like
 * `alerts.test.ts?shard=2`, so that `--merge-reports` keeps every result. A file that calls `testScenarios` only through
 * a helper plays all its scenarios on one shard. With `projects`, add this plugin to each project that has scenarios.
 */
export function shardFiredrill(): Plugin {
  return {
    name: "mcp-firedrill:shard",
    configureVitest({ vitest, project }) {
      if (!vitest.config.shard) return;
      project.config.setupFiles.push(SETUP);
      const projects = projectsOf.get(vitest) ?? new Set();
      if (projects.size === 0) spreadScenarios(vitest, projects);
      projectsOf.set(vitest, projects.add(project));
    },
  };
}

function spreadScenarios({ config }: Vitest, projects: Set<TestProject>): void {
  const { index, count } = config.shard!;
  // Only this lets there be more shards than files. It is put back before it could let an empty run pass.
  const { passWithNoTests } = config;
  config.passWithNoTests = true;
  const restore = (): void => void Object.assign(config, { passWithNoTests });
  config.reporters.push({ onTestRunStart: (files) => (files.length === 0 ? restore() : undefined) });

  config.sequence.sequencer = class extends (config.sequence.sequencer as typeof BaseSequencer) {
    override async shard(files: TestSpecification[]): Promise<TestSpecification[]> {
      restore();
      const own = await super.shard(files);
      // A file that this misses is left to vitest, and plays all its scenarios on one shard.
      const spread = files.filter(
        ({ project, moduleId }) => projects.has(project) && /\btestScenarios\b/.test(readFileSync(moduleId, "utf8")),
      );
      // In place, because vitest 4 reports only on the specifications that it had before sharding.
      for (const file of spread.filter((one) => !own.includes(one)))
        Object.assign(file, file.project.createSpecification(`${file.moduleId}${GUEST}${index}`));
      for (const project of projects) {
        const ids = spread.filter((file) => file.project === project).map(({ moduleId }) => moduleId);
        project.provide("firedrillShard", { index, count, files: ids });
      }
      return [...new Set([...own, ...spread])];
    }
  };
}

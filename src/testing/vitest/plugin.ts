// mcp-firedrill/vitest/config: what belongs in vitest.config.ts.
import { dirname, join, resolve, sep } from "node:path";
import type { Plugin } from "vitest/config";
import type { TestModule } from "vitest/node";

export { shardFiredrill } from "./shard-plugin.js";

/** A glob or a folder may come to hold a new one, so any of these may be an input. */
const YAML = /\.ya?ml$/i;
/** Nothing says what a fault's module imports, so any of these may be. */
const CODE = /\.([cm]?[jt]s|json)$/;
const isModule = (input: string): boolean => CODE.test(input) && !input.endsWith(".json");

/**
 * In watch mode, reruns a test file when a file that its scenarios read changes, even outside the project's root.
 * It also reruns when any watched YAML file changes or appears and, if a scenario names a fault's module, any watched code.
 */
export function watchFiredrill(): Plugin {
  return {
    name: "mcp-firedrill",
    configureVitest({ vitest }) {
      if (!vitest.config.watch) return;
      const { watcher } = vitest.vite;
      const inputsByTest = new Map<string, string[]>();
      const root = resolve(vitest.config.root) + sep;
      vitest.config.reporters.push({
        onTestModuleEnd(module: TestModule): void {
          const inputs = module.meta().firedrillInputs;
          if (!inputs) return;
          inputsByTest.set(module.moduleId, inputs);
          // Vite watches the root already. A folder above it would be too much to watch whole.
          const outside = inputs.filter((input) => !input.startsWith(root));
          watcher.add(outside.map((input) => (root.startsWith(join(dirname(input), sep)) ? input : dirname(input))));
        },
      });
      watcher.on("all", (_, path) => {
        inputsByTest.delete(path);
        for (const [test, inputs] of inputsByTest)
          if (YAML.test(path) || inputs.includes(resolve(path)) || (CODE.test(path) && inputs.some(isModule)))
            vitest.watcher.onFileChange(test);
      });
    },
  };
}

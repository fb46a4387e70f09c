import { existsSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import type { Source } from "../../base/read.js";
import { inline } from "./draft.js";
import { portable } from "./scrape.js";

/** By lock file. None of these commands fetches a package that the project doesn't list. */
const PACKAGE_MANAGERS = {
  "package-lock.json": { install: "npm ci", exec: "npx --no" },
  "pnpm-lock.yaml": { install: "corepack enable && pnpm install --frozen-lockfile", exec: "pnpm exec" },
  "yarn.lock": { install: "corepack enable && yarn install --frozen-lockfile", exec: "yarn run" },
};

/** The folder and those above it, nearest first. */
function upFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...upFrom(dirname(folder))];
}

/** A GitHub Actions job that runs the scenarios in the current folder, with the copy that the project has installed. */
export function workflowFile(): Source {
  const above = upFrom(resolve());
  // GitHub reads workflows only at the top of the repository.
  const root = above.find((folder) => existsSync(join(folder, ".git"))) ?? resolve();
  const fromRoot = (folder: string): string => relative(root, folder).replaceAll(sep, "/");
  const project = above
    .slice(0, above.indexOf(root) + 1)
    .flatMap((folder) => Object.entries(PACKAGE_MANAGERS).map(([lock, commands]) => ({ folder, lock, ...commands })))
    .find(({ folder, lock }) => existsSync(join(folder, lock)));
  const { install, exec } = project ?? PACKAGE_MANAGERS["package-lock.json"];
  const step = (command: string, folder: string): string =>
    `      - run: ${command}\n${fromRoot(folder) ? `        working-directory: ${inline(fromRoot(folder))}\n` : ""}`;
  const name = ["firedrill", ...fromRoot(".").split(/[^\w]+/)].filter(Boolean).join("-");
  // A saved cache can't be changed, so each run saves its own.
  const cacheKey = `${name}-cache-\${{ github.run_id }}-\${{ github.run_attempt }}`;
  const text = `# Fails when a fault that used to reach someone no longer does.
name: ${name}

on:
  pull_request:
  # A new pull request can only start from the cache of its base or the default branch.
  push:
    branches: [main, master]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  firedrill:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # Recordings don't depend on rules or routes, so later runs use them again.
      - uses: actions/cache/restore@v4
        with:
          path: ~/.cache/mcp-firedrill
          key: ${cacheKey}
          restore-keys: ${name}-cache-
      # This runs the copy that package.json and its lock file name, and fails if there is none.
${step(install, project?.folder ?? ".")}${step(`${exec} mcp-firedrill run --junit firedrill.xml --markdown "$GITHUB_STEP_SUMMARY"`, ".")}      - uses: actions/cache/save@v4
        if: always()
        with:
          path: ~/.cache/mcp-firedrill
          key: ${cacheKey}
`;
  return { file: portable(join(root, ".github", "workflows", `${name}.yml`)), text };
}

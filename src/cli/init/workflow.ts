import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { shippedPath } from "../../base/package-root.js";
import type { Source } from "../../base/read.js";
import { inline } from "./draft.js";
import { portable } from "./scrape.js";

/** GitHub reads workflows only at the top of the repository. */
function repositoryRoot(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : repositoryRoot(dirname(folder));
}

/** A GitHub Actions job that runs the drills in the current folder. */
export function workflowFile(): Source {
  const root = repositoryRoot(resolve()) ?? resolve();
  const folder = relative(root, ".").replaceAll(sep, "/");
  const { version } = JSON.parse(readFileSync(shippedPath("package.json"), "utf8")) as { version: string };
  const name = ["firedrill", ...folder.split(/[^\w]+/)].filter(Boolean).join("-");
  const text = `# Fails when a fault that used to reach someone no longer does.
name: ${name}

on:
  pull_request:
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
      - run: npx --yes mcp-firedrill@${version} run --junit firedrill.xml --markdown "$GITHUB_STEP_SUMMARY"
${folder ? `        working-directory: ${inline(folder)}\n` : ""}`;
  return { file: portable(join(root, ".github", "workflows", `${name}.yml`)), text };
}

// The manual, as it is installed.
import { execSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, posix } from "node:path";
import { expect, test } from "vitest";
import { relativeLinks } from "../docs/markdown.js";
import { folderWith, ROOT } from "../support/cli.js";

/** From a copy with no scripts, so that nothing is built anew under the other tests. */
function packedFiles() {
  const cwd = folderWith();
  const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const filter = (path) => ![".git", ".tools", "node_modules", "dist"].includes(basename(path));
  cpSync(ROOT, cwd, { recursive: true, filter });
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
  const [{ files }] = JSON.parse(execSync("npm pack --dry-run --json", { cwd, encoding: "utf8" }));
  return files.map(({ path }) => path);
}

test("each relative link of each packed page leads to a packed file or folder", () => {
  const files = packedFiles();
  expect(files).toEqual(
    expect.arrayContaining(["README.md", "docs/guides/monitor.md", "Dockerfile", "monitoring/Chart.yaml"]),
  );
  const links = files
    .filter((page) => page.endsWith(".md"))
    .flatMap((page) =>
      relativeLinks(readFileSync(join(ROOT, page), "utf8"))
        .filter(({ path }) => path !== "")
        .map(({ path }) => ({ page, target: posix.join(posix.dirname(page), path, ".") })),
    );
  expect(links.length).toBeGreaterThan(100);
  const isPacked = (target) => files.some((file) => file === target || file.startsWith(`${target}/`));
  expect(links.filter(({ target }) => !isPacked(target))).toEqual([]);
});

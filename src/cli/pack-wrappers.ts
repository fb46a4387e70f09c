// The wrappers as a package of their own: the built files that their entry points reach, and the libraries that those name.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix, resolve } from "node:path";
import { shippedPath } from "../base/package-root.js";
import { InputError } from "../base/problem.js";
import type { Texts } from "../base/read.js";
import { unwritable, writeText } from "../base/write.js";
import { printJson } from "./output.js";

const NAME = "mcp-firedrill-wrappers";
const ENTRIES = ["./client", "./server", "./traces"];
const RELATIVE_IMPORT = /\b(?:from |import[ (])"(\.[^"]+)\.js"/g;

type Ranges = Record<string, string>;

export default function packWrappers(folder: string, options: { json?: boolean }): void {
  const draft = mkdtempSync(join(tmpdir(), "firedrill-"));
  try {
    for (const [path, text] of wrappersPackage()) writeText(join(draft, path), text);
    const file = moveInto(folder, draft, pack(draft));
    if (options.json) printJson({ file });
    else console.log(file);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

function wrappersPackage(): Texts {
  const whole = JSON.parse(readShipped("package.json"));
  const exports: Ranges = Object.fromEntries(ENTRIES.map((entry) => [entry, whole.exports[entry]]));
  const code = reachedFrom(Object.values(exports), ".js");
  const types = reachedFrom(Object.values(exports), ".d.ts");
  const dependencies = namedIn(code, whole.dependencies);
  // Whoever uses these types has the library already, and no version of it should stop the install.
  const forTypes = Object.keys(namedIn(types, whole.dependencies)).filter((name) => !(name in dependencies));
  const manifest = {
    name: NAME,
    version: whole.version,
    description: "Metrics and spans for MCP servers and agents: the wrappers of mcp-firedrill.",
    private: true,
    license: whole.license,
    type: whole.type,
    engines: whole.engines,
    exports,
    dependencies,
    peerDependencies: {
      ...namedIn(code, whole.peerDependencies),
      ...Object.fromEntries(forTypes.map((name) => [name, "*"])),
    },
    peerDependenciesMeta: Object.fromEntries(forTypes.map((name) => [name, { optional: true }])),
  };
  return new Map([
    ...code,
    ...types,
    ["LICENSE", readShipped("LICENSE")],
    ["package.json", `${JSON.stringify(manifest, null, 2)}\n`],
  ]);
}

function readShipped(path: string): string {
  return readFileSync(shippedPath(path), "utf8");
}

function reachedFrom(entries: string[], extension: string): Texts {
  const stems = new Set(entries.map((entry) => posix.normalize(entry).replace(/\.js$/, "")));
  const texts: Texts = new Map();
  for (const stem of stems) {
    const text = readShipped(stem + extension);
    texts.set(stem + extension, text);
    for (const [, path] of text.matchAll(RELATIVE_IMPORT)) stems.add(posix.join(posix.dirname(stem), path!));
  }
  return texts;
}

/** By its name in quotes, which also finds a library that is loaded only when it is needed. */
function namedIn(texts: Texts, libraries: Ranges): Ranges {
  const all = [...texts.values()].join("");
  return Object.fromEntries(
    Object.entries(libraries).filter(([name]) => all.includes(`"${name}"`) || all.includes(`"${name}/`)),
  );
}

/** Gives the tarball's name. The shell is for Windows, where npm is a script. */
function pack(cwd: string): string {
  const { status, stdout, stderr } = spawnSync(
    "npm pack --pack-destination . --no-dry-run --no-json --loglevel error",
    {
      cwd,
      shell: true,
      encoding: "utf8",
    },
  );
  if (status === 0) return stdout.trim();
  throw new InputError({ message: `npm pack failed: ${stderr.trim()}`, next: "Check that npm is on the PATH." });
}

function moveInto(folder: string, draft: string, name: string): string {
  const file = resolve(folder, name);
  try {
    mkdirSync(folder, { recursive: true });
    copyFileSync(join(draft, name), file);
  } catch (error) {
    throw unwritable(file, error);
  }
  return file;
}

// The code that this package runs: its own, and that of every library which it depends on.

import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join, sep } from "node:path";

interface Manifest {
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
}

/**
 * The files, in an order that doesn't depend on where they are installed. Throws if a library isn't in a `node_modules`
 * folder, where Node would look for it.
 */
export function installedCode(root: string): string[] {
  const files = [join(root, "package.json")];
  addCode(join(root, "dist"), files);
  const folders = new Set([root]);
  for (const folder of folders) {
    const manifest: Manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    // Our own peers are test runners, which call us.
    const optional = folder === root ? {} : { ...manifest.optionalDependencies, ...manifest.peerDependencies };
    for (const name of Object.keys({ ...manifest.dependencies, ...optional })) {
      const library = findLibrary(name, folder);
      if (library) folders.add(library);
      else if (!(name in optional)) throw new Error(`${name} is not installed for ${folder}`);
    }
    if (folder !== root) addCode(folder, files);
  }
  return files;
}

function findLibrary(name: string, from: string): string | undefined {
  const folder = join(from, "node_modules", name);
  if (existsSync(folder)) return realpathSync.native(folder);
  return dirname(from) === from ? undefined : findLibrary(name, dirname(from));
}

function addCode(folder: string, files: string[]): void {
  for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = folder + sep + entry.name;
    if (entry.isDirectory() && entry.name !== "node_modules") addCode(path, files);
    else if (/\.([cm]?js|json)$/.test(entry.name)) files.push(path);
  }
}

import { jsonOrNothing } from "../base/json.js";
import { printable } from "../base/printable.js";
import { readSource } from "../base/read.js";
import type { Catalog } from "../mcp/catalog/catalog-file.js";
import { isManifest, listingIn } from "../mcp/catalog/listing.js";
import type { Tool } from "../mcp/catalog/tool.js";

export async function loadCatalog(path: string): Promise<Catalog & { file: string }> {
  const source = readSource(path);
  // The parsers that know lines are slow to load, so they wait until they are needed.
  const json = jsonOrNothing(source.text);
  let listing = isManifest(json) ? undefined : listingIn(json);
  if (!listing || "path" in listing) {
    const { parseData } = await import("../mcp/catalog/json-file.js");
    const { parseCatalog: catalogOf } = await import("../mcp/catalog/catalog-file.js");
    listing = catalogOf(parseData(source));
  }
  if (listing.partial) {
    console.error(printable(`${source.file}: this is one page, with a nextCursor. \`snapshot\` reads every page.`));
  }
  return { ...listing, file: source.file };
}

/** The tools that a catalog file defines. */
export async function loadTools(path: string): Promise<Tool[]> {
  const { tools, manifest, file } = await loadCatalog(path);
  const bare = manifest?.tools.filter((entry) => entry.class !== "forbidden" && !entry.definition) ?? [];
  if (bare.length > 0) {
    const names = bare.map(({ name }) => name).join(", ");
    console.error(printable(`${file}: these tools have no definition, so they were left out: ${names}.`));
  }
  return tools;
}

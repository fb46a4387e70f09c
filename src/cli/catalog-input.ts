import { printable } from "../base/printable.js";
import { readSource, type Source } from "../base/read.js";
import { isManifest, listingIn } from "../mcp/catalog/listing.js";
import type { Tool } from "../mcp/catalog/tool.js";

/** Undefined for anything but valid JSON. The parsers that know lines are slow to load, so they wait until needed. */
export function plainJson({ text }: Source): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The tools in a catalog file. */
export async function loadTools(path: string): Promise<Tool[]> {
  const source = readSource(path);
  const json = plainJson(source);
  let listing = isManifest(json) ? undefined : listingIn(json);
  if (!listing || "path" in listing) {
    const { parseData } = await import("../mcp/catalog/json-file.js");
    const { parseCatalog: catalogOf } = await import("../mcp/catalog/catalog-file.js");
    const catalog = catalogOf(parseData(source));
    const bare = catalog.manifest?.tools.filter((entry) => entry.class !== "forbidden" && !entry.definition) ?? [];
    if (bare.length > 0) {
      const names = bare.map(({ name }) => name).join(", ");
      console.error(printable(`${source.file}: left out, having no definition: ${names}. \`probe\` checks for them.`));
    }
    listing = catalog;
  }
  if (listing.partial) {
    console.error(printable(`${source.file}: this is one page, with a nextCursor. \`snapshot\` reads every page.`));
  }
  return listing.tools;
}

import type { Located } from "../../base/document.js";
import { readSource } from "../../base/read.js";
import { errorAt, parseData } from "./json-file.js";
import { isManifest, type Listing, listingIn } from "./listing.js";
import { approvedDefinitions, type Manifest } from "./manifest.js";
import { manifestIn } from "./manifest-file.js";

export interface Catalog extends Listing {
  manifest?: Manifest;
}

/** Reads a JSON-RPC response, a `tools/list` result, a bare array of tools or a manifest. */
export function readCatalog(path: string): Catalog {
  return parseCatalog(parseData(readSource(path)));
}

export function parseCatalog(located: Located): Catalog {
  if (isManifest(located.value)) {
    const manifest = manifestIn(located);
    return { tools: approvedDefinitions(manifest.tools), partial: false, manifest };
  }
  const listing = listingIn(located.value);
  if ("path" in listing) throw errorAt(located, listing);
  return listing;
}

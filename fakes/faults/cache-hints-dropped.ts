import { defineShippedFault } from "./fault.js";

export const cacheHintsDropped = defineShippedFault({
  name: "cache-hints-dropped",
  layer: "handler",
  about: "The catalog lacks the `ttlMs` and `cacheScope` that 2026-07-28 requires.",
  arm:
    () =>
    ({ method }) =>
      method === "tools/list"
        ? {
            result(page) {
              const { ttlMs, cacheScope: _, ...rest } = page;
              return ttlMs === undefined ? page : rest;
            },
          }
        : undefined,
});

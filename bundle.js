// Node takes longer to find and link hundreds of small modules than many commands take to run. So after `tsc`, the
// command and the workers are each replaced by a bundle of our own code. Libraries stay where npm put them.

import { isAbsolute, join } from "node:path";
import { build } from "rolldown";

const DIST = join(import.meta.dirname, "dist");
const STARTS = ["src/cli/main", "src/record/worker", "src/check/mutate/worker"];

const SMALL_BASE =
  /base[\\/](attempt|count-up-to|counted|duration|extent|json|limits|memo|own-value|package-root|places|printable|problem|words|write)\.js$/;

await build({
  input: Object.fromEntries(STARTS.map((start) => [start, join(DIST, `${start}.js`)])),
  platform: "node",
  // The bundler's own helpers come from `@oxc-project`, which users don't have.
  external: (id) => !id.startsWith(".") && !isAbsolute(id) && !id.startsWith("@oxc-project/"),
  // As deep in `dist` as fakes/custom/fault-error.ts, which finds the package from its own place.
  output: {
    dir: DIST,
    chunkFileNames: "src/bundled/[name].js",
    comments: false,
    // Nearly every command needs these, and they load no library.
    codeSplitting: { groups: [{ name: "base", test: SMALL_BASE }] },
  },
});

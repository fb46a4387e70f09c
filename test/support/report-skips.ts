import { HOW_TO_GET, has } from "./needs.js";

/** All that any quick test can use. */
const QUICK_NEEDS = ["corpus", "tools"];

export default function reportSkips({ vitest }) {
  const isQuick = vitest.projects.every(({ name }) => name === "quick");
  const missing = (isQuick ? QUICK_NEEDS : Object.keys(has))
    .filter((need) => !has[need])
    .map((need) => `  - ${HOW_TO_GET[need]}`)
    .join("\n");
  if (missing && process.env.CI) throw new Error(`CI may skip no test, but this is missing:\n${missing}`);
  return () => {
    if (missing) console.log(`Skipped the tests that need:\n${missing}`);
    if (isQuick) console.log("The whole library, mutants, sweeps and real programs are left to `npm run test:slow`.");
  };
}

import { HOW_TO_GET, has } from "./needs.js";

export default function reportSkips() {
  const missing = Object.keys(has)
    .filter((need) => !has[need])
    .map((need) => `  - ${HOW_TO_GET[need]}`)
    .join("\n");
  if (missing && process.env.CI) throw new Error(`CI may skip no test, but this is missing:\n${missing}`);
  return () => {
    if (missing) console.log(`Skipped the tests that need:\n${missing}`);
  };
}

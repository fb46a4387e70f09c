import { defineFault } from "./fault.js";

export const dependencyHangs = defineFault({
  name: "dependency-hangs",
  layer: "dependency",
  about: "The dependency takes each call and never answers.",
  arm: () => () => ({ delay: Infinity }),
});

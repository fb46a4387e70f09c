import { defineShippedFault } from "./fault.js";

export const dependencyHangs = defineShippedFault({
  name: "dependency-hangs",
  layer: "dependency",
  about: "The dependency takes each call and never answers.",
  arm: () => () => ({ delay: Infinity }),
});

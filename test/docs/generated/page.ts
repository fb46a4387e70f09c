// The pages of this folder's tests are made from the code. After changing what they describe, run `npm run docs`.
import { join } from "node:path";
import { expect } from "vitest";
import { ROOT } from "../../support/cli.js";
import { GENERATED } from "../markdown.js";

export const bullets = (items) => items.map((item) => `- ${item}`).join("\n");

export const expectPage = (name, blocks) =>
  expect(`${[GENERATED, ...blocks].join("\n\n")}\n`).toMatchFileSnapshot(join(ROOT, "docs/reference", name));

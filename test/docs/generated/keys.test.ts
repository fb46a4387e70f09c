import { expect, test } from "vitest";
import { z } from "zod";
import { CUSTOM_OPTIONS } from "../../../fakes/custom/fault.js";
import { serverDefinition } from "../../../fakes/definition.js";
import { duration } from "../../../src/base/validate.js";
import { configSchema } from "../../../src/setup/config/schema.js";
import { faultEntry, scenarioFile } from "../../../src/setup/scenario/schema.js";
import { KeyList } from "./key-list.js";
import { expectPage } from "./page.js";

test("keys.md is current", async () => {
  const list = new KeyList();
  const faults = z.array(faultEntry.extend(CUSTOM_OPTIONS)).optional().describe(scenarioFile.shape.faults.description);
  const config = list.add("firedrill.yaml", configSchema);
  // A scenario can hold a fake, so the fake's keys are laid out first.
  const fake = list.add("a fake", serverDefinition);
  const scenario = list.add("a scenario", scenarioFile.extend({ faults }));
  await expectPage("keys.md", [
    "# Keys",
    "These are the keys of [firedrill.yaml](config.md), of a [scenario](../guides/scenarios.md) and of a " +
      "[fake](../guides/fakes.md). In a path, `[]` marks a list, and `NAME` stands for a name that you choose. " +
      "Each fault's own options are in [the library](library.md).",
    ...["## firedrill.yaml", ...config, "## A scenario", ...scenario, "## A fake", ...fake],
  ]);
});

test("each key is listed once, with its path, choices and default", () => {
  const text = (about) => z.string().optional().describe(about);
  const shape = z.strictObject({ a: text("A."), b: text("B."), c: text("B."), d: text("D.") });
  const file = z.strictObject({
    first: z.array(shape).optional(),
    second: z.record(z.string(), shape.extend({ d: z.enum(["x", "y"]).default("x") })).optional(),
    id: z.string().describe("An id."),
    wait: z.union([z.literal("never"), duration]).default("never"),
  });
  expect(new KeyList().add("a file", file)).toEqual([
    "**`id`**: An id. Required.",
    "**`wait`**: Can be `never`. Default `never`.",
    "### `first[]`",
    "**`first[].a`**: A.",
    "**`first[].b`, `first[].c`**: B.",
    "**`first[].d`**: D.",
    "### `second`",
    "Each has the keys of `first[]`, except `d`.",
    "**`second.NAME.d`**: Values: `x`, `y`. Default `x`.",
  ]);
});

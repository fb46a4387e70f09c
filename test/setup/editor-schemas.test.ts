// schemas/ is made from the definitions that load the files. After changing one, run `npm run schemas`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { CUSTOM_OPTIONS } from "../../fakes/custom/fault.js";
import { MODULE_PATH } from "../../fakes/custom/module.js";
import { FAULTS } from "../../fakes/faults/all.js";
import { configSchema } from "../../src/setup/config/schema.js";
import { faultEntry, scenarioFile } from "../../src/setup/scenario/schema.js";
import { ROOT } from "../support/cli.js";

const asJsonSchema = (definition) => z.toJSONSchema(definition, { io: "input", target: "draft-7" });

/** The keys that all faults share stand once, and each fault adds its own. */
const fault = z
  .looseObject({
    ...faultEntry.shape,
    ...CUSTOM_OPTIONS,
    fault: z.union([
      ...[...FAULTS].map(([name, { about }]) => z.literal(name).describe(about)),
      z.string().regex(MODULE_PATH).describe("The path of a module that exports a fault, perhaps with #name."),
    ]),
  })
  .meta({
    allOf: [...FAULTS]
      .map(([name, { options }]) => ({ name, options: asJsonSchema(options) }))
      .filter(({ options }) => Object.keys(options.properties).length > 0)
      .map(({ name, options: { properties, required } }) => ({
        if: { properties: { fault: { const: name } } },
        // biome-ignore lint/suspicious/noThenProperty: JSON Schema's keyword
        then: { properties, required },
      })),
  });

const FILES = [
  {
    name: "firedrill",
    definition: configSchema,
    examples: ["monitoring/firedrill.yaml", "examples/*/firedrill.yaml"],
    misspelt: { metrics: { a: { count: "handlr" } } },
  },
  {
    name: "scenario",
    definition: scenarioFile.extend({ faults: z.array(fault).optional() }),
    examples: ["scenarios/**/*.yaml", "examples/faults/*.yaml"],
    misspelt: { faults: [{ fault: "token-expird" }], expect: ["quiet"] },
  },
];

test.each(FILES)("the $name schema is current, and judges files as the loader does", async (file) => {
  const schema = asJsonSchema(file.definition);
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(
    join(ROOT, `schemas/${file.name}.schema.json`),
  );

  const fits = new Ajv({ strict: false }).compile(schema);
  const examples = globSync(file.examples, { cwd: ROOT, absolute: true });
  expect(examples.length).toBeGreaterThan(1);
  expect(examples.filter((path) => !fits(parse(readFileSync(path, "utf8"), { merge: true })))).toEqual([]);
  expect(fits(file.misspelt)).toBe(false);
});

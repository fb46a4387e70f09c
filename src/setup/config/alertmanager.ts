import { z } from "zod";
import type { RoutingOptions } from "../../prometheus/routing/config.js";
import type { ConfigSection } from "./keys.js";
import { pathKey } from "./keys.js";

const alertmanager = z.strictObject({
  file: pathKey,
  placeholders: z
    .literal("filled")
    .optional()
    .describe("A deployment step fills in the placeholders in URLs and secrets."),
  templates: z
    .array(pathKey)
    .min(1)
    .optional()
    .describe("The template files, as paths or globs, if they aren't where the config says."),
  vouch: z
    .array(z.string())
    .optional()
    .describe("What the files leave open, and you have checked. Each `unknown` gives its name."),
});

export const alertmanagerKeys = {
  alertmanager: z
    .union([pathKey.transform((file): z.output<typeof alertmanager> => ({ file })), alertmanager])
    .optional()
    .describe("The Alertmanager config. Without it, your rules' chain ends at the firing."),
};

export function readRoutingOptions({
  value: { alertmanager: written },
  near,
}: ConfigSection<typeof alertmanagerKeys>): RoutingOptions {
  return {
    arePlaceholdersFilled: written?.placeholders === "filled",
    templates: written?.templates?.map(near),
    vouched: written?.vouch,
  };
}

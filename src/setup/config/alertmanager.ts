import { z } from "zod";
import type { RoutingOptions } from "../../prometheus/routing/config.js";
import { type ConfigSection, pathKey, vouchKey } from "./keys.js";

const alertmanager = z.strictObject({
  file: pathKey.describe("alertmanager.yml, or the Kubernetes objects that hold the routes."),
  placeholders: z
    .literal("filled")
    .optional()
    .describe("Write `filled` if deployment fills in the placeholders in URLs and secrets."),
  templates: z
    .array(pathKey)
    .min(1)
    .optional()
    .describe("Paths or globs of template files that aren't where Alertmanager's config says."),
  vouch: vouchKey,
});

export const alertmanagerKeys = {
  alertmanager: z
    .union([pathKey.transform((file): z.output<typeof alertmanager> => ({ file })), alertmanager])
    .optional()
    .describe("Alertmanager's config. Without it, your alerts are tested only until they fire."),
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

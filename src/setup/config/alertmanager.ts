import { z } from "zod";
import type { RoutingOptions } from "../../prometheus/routing/config.js";
import type { ConfigSection } from "./keys.js";
import { pathKey } from "./keys.js";

const alertmanager = z.strictObject({
  file: pathKey,
});

export const alertmanagerKeys = {
  alertmanager: z
    .union([pathKey.transform((file): z.output<typeof alertmanager> => ({ file })), alertmanager])
    .optional()
    .describe("The Alertmanager config. Without it, your rules' chain ends at the firing."),
};

export function readRoutingOptions(_: ConfigSection<typeof alertmanagerKeys>): RoutingOptions {
  return {};
}

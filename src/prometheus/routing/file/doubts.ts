// What may keep Alertmanager from starting, and only the user can say.
import type { StackProblem } from "../../stack-problem.js";
import type { RoutingOptions } from "../config.js";
import { isNotificationTemplate } from "../message/templates.js";
import { isHostAndPort, isUrl } from "./connection.js";
import { isPlaceholder, placeholderProblem } from "./placeholders.js";
import { isLocated, placeOf, unknownKeys } from "./shape.js";

/** Only these URLs are parsed at the start. A link in a message is a template. */
const PARSED_URL = /^(?:global\.\w+_url|(?!sns|pushover)\w+_configs\.(?:url|api_url|app_url|webhook_url))$/;

export function startDoubts(raw: object, { arePlaceholdersFilled, vouched = [] }: RoutingOptions): StackProblem[] {
  const doubts: StackProblem[] = [];
  const visit = (section: object, name: string): void => {
    for (const node of unknownKeys.get(section) ?? []) {
      const key = String(node.path.at(-1));
      if (vouched.includes(key)) continue;
      const message = `Alertmanager 0.35 has no key "${key}" here, and doesn't start with a key that it doesn't know`;
      const next = `Remove or move it. If your Alertmanager takes it, say so in firedrill.yaml: alertmanager: { file: FILE, vouch: [${key}] }`;
      doubts.push({ link: "route", isCertain: false, problem: { ...node.placeOf(), message, next } });
    }
    for (const [key, value] of Object.entries(section)) {
      if (typeof value === "object" && value) visit(value, Array.isArray(section) ? name : key);
      else if (
        !arePlaceholdersFilled &&
        typeof value === "string" &&
        isLocated(section) &&
        stopsStart(name, key, value)
      )
        doubts.push(placeholderProblem(key, placeOf(section, key), "it refuses to start"));
    }
  };
  visit(raw, "");
  return doubts;
}

function stopsStart(section: string, key: string, value: string): boolean {
  if (key === "chat_id" || key === "message_thread_id") return isPlaceholder(value);
  if (key.endsWith("smarthost")) return !isHostAndPort(value);
  if (!PARSED_URL.test(`${section}.${key}`) || value === "" || isUrl(value)) return false;
  return section !== "webhook_configs" || !isNotificationTemplate(value);
}

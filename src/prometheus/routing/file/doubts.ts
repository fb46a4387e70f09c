// What may keep Alertmanager from starting with this config, and only the user can say.
import type { Place } from "../../../base/problem.js";
import type { StackProblem } from "../../stack-problem.js";
import type { RoutingOptions } from "../config.js";
import { isNotificationTemplate } from "../message/templates.js";
import { isHostAndPort, isUrl } from "./connection.js";
import { isPlaceholder, placeholderProblem } from "./placeholders.js";
import { isLocated, placeOf, unknownKeys } from "./shape.js";

/** Only these URLs are parsed at the start. A link in a message is a template. */
const PARSED_URL = /^(?:global\.\w+_url|(?!sns|pushover)\w+_configs\.(?:url|api_url|app_url|webhook_url))$/;

interface Doubt extends Pick<StackProblem, "receivers"> {
  place: Place;
  message: string;
  /** It ends with when to vouch, as in "If it is selected". */
  next: string;
}

/** Nothing if the user has vouched for `name`. */
export function doubt(
  name: string,
  { place, message, next, ...rest }: Doubt,
  { vouched }: RoutingOptions,
): StackProblem[] {
  if (vouched?.includes(name)) return [];
  const settled = `${next}, say so in firedrill.yaml: alertmanager: { file: FILE, vouch: [${name}] }`;
  return [{ link: "route", isCertain: false, problem: { ...place, message, next: settled }, ...rest }];
}

export function startDoubts(raw: object, options: RoutingOptions): StackProblem[] {
  const doubts: StackProblem[] = [];
  const visit = (section: object, name: string): void => {
    for (const node of unknownKeys.get(section) ?? []) {
      const key = String(node.path.at(-1));
      const message = `Alertmanager 0.35 has no key "${key}" here, and doesn't start with a key that it doesn't know`;
      const next = "Remove or move it. If your Alertmanager takes it";
      doubts.push(...doubt(key, { place: node.placeOf(), message, next }, options));
    }
    for (const [key, value] of Object.entries(section)) {
      if (typeof value === "object" && value) visit(value, Array.isArray(section) ? name : key);
      else if (
        !options.arePlaceholdersFilled &&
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
  // What it prints in place of a secret URL, it also reads.
  if (value === "<secret>" && /webhook|slack.*api_url/.test(`${section}.${key}`)) return false;
  if (!PARSED_URL.test(`${section}.${key}`) || value === "" || isUrl(value)) return false;
  return section !== "webhook_configs" || !isNotificationTemplate(value);
}

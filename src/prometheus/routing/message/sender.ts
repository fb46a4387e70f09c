// What becomes of a message at one integration.
import type { Path } from "../../../base/document.js";
import type { Place } from "../../../base/problem.js";
import type { StackProblem } from "../../stack-problem.js";
import type { GoObject } from "../../template/values.js";
import type { Delivery, Message, RoutingOptions } from "../config.js";
import { globalKey } from "../file/global.js";
import { INTEGRATIONS, type Settings } from "../file/integrations.js";
import { holdsPlaceholder, placeholderProblem } from "../file/placeholders.js";
import { placeOf } from "../file/shape.js";
import { holdsStandIn } from "./built-in.js";
import { ALERTMANAGER_URL, messageData } from "./data.js";
import { type Field, isShown, isUsed, templatedFields, textsIn } from "./fields.js";
import type { MessageHost } from "./functions.js";
import { refusal } from "./refusals.js";
import { isSecret, isSecretOrAddress, masked } from "./secrets.js";
import { isNotificationTemplate, type RenderFailure, type Templates } from "./templates.js";

/** What a config's own file doesn't hold. */
export interface Surroundings {
  templates: Templates;
  options: RoutingOptions;
}

interface Target {
  receiver: string;
  kind: string;
  settings: Settings;
  global: Settings;
}

/** Text past this is cut from the reports. */
const LONGEST_SHOWN = 4000;

const MILLISECOND_IN_NANOS = 1e6;

/** An empty key or URL gives way to its file, and an empty severity to the default. */
const isUnset = (name: string, text: string): boolean =>
  text === "" && (name === "severity" || isSecretOrAddress([name]));

const senders = new WeakMap<Settings, Sender>();

/** Nothing is prepared until the first message, and then only once, however often the config is built. */
export function sender(target: Target, surroundings: Surroundings): (message: Message) => Delivery {
  return (message) => {
    if (!senders.has(target.settings)) senders.set(target.settings, new Sender(target, surroundings));
    return senders.get(target.settings)!.send(message);
  };
}

class Sender {
  /** With the defaults from `global`. */
  private readonly settings: Settings;
  private readonly fields: Field[];
  private readonly secrets: string[];
  private readonly placeholder: StackProblem | undefined;

  constructor(
    private readonly target: Target,
    private readonly surroundings: Surroundings,
  ) {
    const { kind, settings: own, global } = target;
    const { templates, options } = surroundings;
    const inherited = Object.keys(INTEGRATIONS[kind]!.fields)
      .filter((key) => !own[key] && !own[`${key}_file`])
      .map((key) => [key, global[this.globalKey(key)] ?? own[key]]);
    this.settings = { ...own, ...Object.fromEntries(inherited) };
    const texts = textsIn(this.settings);
    this.secrets = [...texts, ...textsIn(global)].filter(({ path }) => isSecret(path)).map(({ text }) => text);
    const fields = templatedFields(kind, this.settings, templates);
    const isTemplate = (path: Path, text: string): boolean =>
      fields.some((field) => field.name === path.join(".")) && isNotificationTemplate(text);
    const unfilled = texts.filter(
      ({ path, text }) => isSecretOrAddress(path) && holdsPlaceholder(text) && !isTemplate(path, text),
    );
    // What a deployment step writes there is not known, so it is not judged.
    const isLeftOut = ({ name, text }: Field): boolean =>
      unfilled.some(({ path }) => path.join(".") === name) ||
      (options.arePlaceholdersFilled === true && /^(?:\$\{\w+\}|\$\w+|\{\{ *\w+ *\}\})$/.test(text)) ||
      isUnset(name, text);
    this.fields = fields.filter((field) => !isLeftOut(field));
    const first = options.arePlaceholdersFilled ? undefined : unfilled[0];
    this.placeholder = first && {
      ...placeholderProblem(
        String(first.path.findLast((step) => typeof step === "string")),
        this.placeOf(first.path),
        `"${target.receiver}" is told nothing`,
      ),
      receivers: [target.receiver],
    };
  }

  send(message: Message): Delivery {
    const { kind } = this.target;
    const { timeout } = this.settings;
    if (typeof timeout === "number" && timeout > 0 && timeout < MILLISECOND_IN_NANOS) {
      return this.lost(this.placeOf(["timeout"]), `a timeout of ${timeout} counts nanoseconds`, `Write ${timeout}s.`);
    }
    const shown: Record<string, string> = {};
    let doubt = this.placeholder;
    let scope: { data: GoObject; host: MessageHost } | undefined;
    for (const field of this.fields) {
      if (!isUsed(kind, field, message.firing.length > 0)) continue;
      let text: string | RenderFailure = field.text;
      if (text.includes("{{") || field.isHtml) {
        scope ??= this.scopeOf(message);
        text = this.surroundings.templates.render(text, field.isHtml, scope.data, scope.host);
      }
      if (typeof text !== "string") {
        if (!text.mayBeElsewhere) return this.unrendered(field, text);
        doubt ??= this.missingTemplate(field, text);
        continue;
      }
      const refused = !holdsStandIn(text) && refusal(kind, field, text, this.settings.url ?? this.settings.api_url);
      if (refused) {
        const value = isShown(field) && text.trim() ? ` (${JSON.stringify(text.slice(0, 60))})` : "";
        return this.lost(this.placeOf(field.path), `${field.name}${value} ${refused.flaw}`, refused.next);
      }
      if (isShown(field) && text.trim()) shown[`${kind}.${field.name}`] = this.forReport(text);
    }
    return { delivered: true, ...(doubt && { problem: doubt }), ...(Object.keys(shown).length > 0 && { text: shown }) };
  }

  private scopeOf(message: Message): { data: GoObject; host: MessageHost } {
    const host: MessageHost = {
      major: 3,
      at: message.at,
      externalUrl: ALERTMANAGER_URL,
      query: () => [],
      routeLabels: {},
    };
    const data = messageData(message, host.routeLabels);
    for (const [name, text] of Object.entries(message.route.labels)) {
      // A route's label that fails stops nothing.
      const value = this.surroundings.templates.render(text, false, data, host);
      host.routeLabels[name] = typeof value === "string" ? value : text;
    }
    return { data, host };
  }

  private unrendered(field: Field, { cause, action, hint = "Mend the template.", place }: RenderFailure): Delivery {
    const detail = isSecret(field.path) ? "" : `${action ? ` at ${action}` : ""}: ${cause}`;
    const slack =
      this.target.kind === "slack" ? " Alertmanager 0.33 posts such a message, but blank from the fault on." : "";
    const next = isSecret(field.path) ? "Mend the template." : hint + slack;
    return this.lost(place ?? this.placeOf(field.path), `the template of ${field.name} fails${detail}`, next);
  }

  private lost(place: Place, cause: string, next: string): Delivery {
    const { receiver, kind } = this.target;
    const message = masked(`the ${kind} message to "${receiver}" is not delivered: ${cause}`, this.secrets);
    return {
      delivered: false,
      problem: { link: "receiver", isCertain: true, problem: { ...place, message, next }, receivers: [receiver] },
    };
  }

  private missingTemplate(field: Field, { cause, place }: RenderFailure): StackProblem {
    const { receiver, kind } = this.target;
    const message = `the ${kind} message to "${receiver}" needs a template file that isn't here: ${cause}`;
    const next =
      "Say where the files are, in firedrill.yaml: alertmanager: { file: FILE, templates: [PATH] }. If they are kept elsewhere: alertmanager: { file: FILE, vouch: [templates] }";
    return {
      link: "receiver",
      isCertain: false,
      problem: { ...(place ?? this.placeOf(field.path)), message, next },
      receivers: [receiver],
    };
  }

  private forReport(text: string): string {
    const safe = masked(text, this.secrets).trim();
    return safe.length > LONGEST_SHOWN ? `${safe.slice(0, LONGEST_SHOWN)}…` : safe;
  }

  private globalKey(key: string): string {
    return key === "http_config" ? key : globalKey(this.target.kind, key);
  }

  private placeOf([key, ...rest]: Path): Place {
    const { settings, global } = this.target;
    const inGlobal = this.globalKey(key as string);
    return !settings[key as string] && global[inGlobal]
      ? placeOf(global, inGlobal, ...rest)
      : placeOf(settings, key!, ...rest);
  }
}

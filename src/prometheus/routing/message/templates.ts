// The templates that one Alertmanager has loaded, and the rendering of one setting with them.

import { memo } from "../../../base/memo.js";
import { InputError, type Place } from "../../../base/problem.js";
import { nearest } from "../../../base/suggest.js";
import { type Statement, TemplateError } from "../../template/ast.js";
import { htmlEscape } from "../../template/builtins.js";
import { type Environment, Execution, ExecutionError } from "../../template/execute.js";
import { checkMarkup, MarkupError } from "../../template/html-context.js";
import { isBlank, type ParsedTemplate, parseTemplate } from "../../template/parse.js";
import { show } from "../../template/printf.js";
import { type GoFunction, type GoObject, goType, type Value } from "../../template/values.js";
import { mapAll } from "../file/shape.js";
import { builtInTemplates, builtInText, standIn } from "./built-in.js";
import { ALERTMANAGER_FUNCTIONS, type MessageHost, MIMIR_FUNCTIONS, SAFE_HTML } from "./functions.js";

export interface TemplateFile {
  /** Without its folder. Its text outside any `define` is a template of this name. */
  name: string;
  text: string;
  placeAt(from: number, to: number): Place;
}

interface Settings {
  isMimir: boolean;
  /** Alertmanager has files that we don't. */
  isIncomplete: boolean;
  /** The user says that those define what is missing. */
  areMissingDeployed: boolean;
}

export interface RenderFailure {
  cause: string;
  /** The action that failed. */
  action?: string;
  hint?: string | undefined;
  /** Where it failed, if that is in a template file. */
  place?: Place | undefined;
  /** It calls a template that a file which we don't have may define. */
  mayBeElsewhere?: boolean;
}

const DATA_FIELD =
  /^\.(?:Receiver|Status|Alerts|NotificationReason|(?:Group|Common|Route)Labels|CommonAnnotations|ExternalURL)$/;

/** As against the `{{ name }}` or `{{ .Env.NAME }}` of a deployment tool. */
export function isNotificationTemplate(text: string): boolean {
  return [...text.matchAll(/\{\{(.*?)\}\}/gs)].some(
    ([, action]) =>
      /^[-\s]*(?:(?:template|if|with|range|routeLabels)\s|")/.test(action!) ||
      action!.match(/\.\w+/g)?.some((name) => DATA_FIELD.test(name)),
  );
}

const printHtml = (value: Value): string => (goType(value) === SAFE_HTML ? show(value) : htmlEscape(show(value ?? "")));

export class Templates {
  private readonly own = new Map<string, { body: Statement[]; file: TemplateFile }>();
  private readonly functions: ReadonlyMap<string, GoFunction>;

  constructor(
    files: TemplateFile[],
    private readonly settings: Settings,
  ) {
    this.functions = settings.isMimir ? MIMIR_FUNCTIONS : ALERTMANAGER_FUNCTIONS;
    mapAll(files, (file) => {
      const parsed = this.parse(file.text);
      if (parsed instanceof TemplateError) {
        const message = `Alertmanager doesn't start with this template file: ${parsed.message}`;
        throw new InputError({
          ...file.placeAt(parsed.from, parsed.to),
          message,
          next: parsed.hint ?? "Mend the template.",
        });
      }
      for (const [name, body] of [[file.name, parsed.body] as const, ...parsed.defined]) {
        if (!isBlank(body) || !(this.own.has(name) || builtInTemplates.has(name))) this.own.set(name, { body, file });
      }
    });
  }

  /** Whether a built-in template runs any text of the user's. */
  isCustomised(name: string): boolean {
    return [name, ...(builtInTemplates.get(name)?.calls ?? [])].some((one) => this.own.has(one));
  }

  render(text: string, isHtml: boolean, data: GoObject, host: MessageHost): string | RenderFailure {
    const parsed = this.parse(text);
    if (parsed instanceof TemplateError) return { cause: parsed.message, hint: parsed.hint };
    const defined = {
      get: (name: string) => parsed.defined.get(name) ?? this.own.get(name)?.body ?? this.standInFor(name),
    };
    const environment: Environment = {
      host,
      functions: this.functions,
      defined,
      print: isHtml ? printHtml : undefined,
    };
    const execution = new Execution(environment, [{ name: "$", value: data }]);
    try {
      if (isHtml && !this.soundHtml.has(text)) {
        checkMarkup(parsed.body, defined);
        this.soundHtml.add(text);
      }
      execution.run(parsed.body, data);
      return execution.output;
    } catch (error) {
      if (!(error instanceof ExecutionError || error instanceof MarkupError)) throw error;
      return this.failure(error, parsed);
    }
  }

  private readonly soundHtml = new Set<string>();

  private readonly parse = memo((text: string): ParsedTemplate | TemplateError => {
    try {
      return parseTemplate(text, this.functions, []);
    } catch (error) {
      if (error instanceof TemplateError) return error;
      throw error;
    }
  });

  private readonly standInFor = memo((name: string): Statement[] | undefined => {
    const text = builtInText(name, (called) => this.own.has(called));
    if (text !== undefined) return (this.parse(text) as ParsedTemplate).body;
    const { isIncomplete, areMissingDeployed } = this.settings;
    return isIncomplete && areMissingDeployed ? [{ kind: "text", text: standIn(name) }] : undefined;
  });

  private failure(error: ExecutionError | MarkupError, setting: ParsedTemplate): RenderFailure {
    const { spot, inside = "" } = error instanceof ExecutionError ? error : { spot: undefined, inside: undefined };
    const file = setting.defined.has(inside) ? undefined : this.own.get(inside)?.file;
    const place = spot && file?.placeAt(spot.at, spot.at + 1);
    const missing = /^template "(.*)" not defined$/s.exec(error.message)?.[1];
    if (missing !== undefined) {
      const [meant] = nearest(missing, [...this.own.keys(), ...builtInTemplates.keys()], 1);
      const hint = meant ? `Did you mean "${meant}"?` : "Define it in a file that `templates` names.";
      return { cause: error.message, place, hint, mayBeElsewhere: this.settings.isIncomplete };
    }
    if (!file && builtInTemplates.has(inside)) return { cause: `"${inside}" is given an argument that it can't use` };
    return { cause: error.message, action: spot?.typed, place };
  }
}

// Finds the declaration that reproduces a family's readings.

import { type Family, holdsField } from "../../model/metrics/family.js";
import type { Untried } from "../../model/metrics/untried.js";
import { sampledBuckets } from "../../prometheus/scrape/exposition.js";
import { declarationSchema } from "../../setup/config/declaration.js";
import { declaredFamily } from "../../setup/config/family.js";
import { fitAmount } from "./amounts.js";
import type { PagedFamily, Trial } from "./experiment.js";
import { EXAMPLE_FIELDS, fitLabels, fitWhen, type WrittenRule } from "./label-rules.js";
import { isCounting } from "./ledger.js";
import { countedAs, countedIn, type Reading, readingFor } from "./readings.js";
import { predictions, replay } from "./replay.js";
import type { Conditions, MeasuredLayer } from "./rows.js";

/** A declaration as firedrill.yaml has it. */
export type WrittenDeclaration = Record<string, unknown> & {
  labels?: Record<string, WrittenRule>;
  untried?: Untried[];
};

export interface Fit {
  layer: MeasuredLayer;
  written: WrittenDeclaration;
  family: Family;
  /** The dependency's layer and the handler's would both have counted the same. */
  isEitherLayer: boolean;
  /** What the experiments leave open, and no `untried` can hold back. */
  doubt?: "unit" | "layer" | undefined;
}

export function fitFamily(
  paged: PagedFamily,
  readings: Reading[],
  conditions: Conditions,
  countsScrapes: boolean,
): Fit | undefined {
  const counted = countedIn(readings).filter(({ experiment }) => experiment.trial !== "stream" || !isCounting(paged));
  const saw = (trial: Trial): boolean => counted.some(({ experiment }) => experiment.trial === trial);
  const hasParts = paged.type === "histogram" || paged.type === "summary";
  const amount = hasParts ? fitAmount(counted, sampledBuckets(paged).map(Number)) : undefined;
  if ((hasParts && !amount) || (!isCounting(paged) && !saw("dependency_timeout"))) return undefined;
  const kind = amount ? (amount.amount === "bytes" ? "size" : "time") : isCounting(paged) ? "count" : "inflight";
  const usualUnit = declaredFamily(paged.name, { time: "http" }).inMilliseconds ? "ms" : "s";
  const unit = kind === "time" && amount!.amount !== usualUnit ? { unit: amount!.amount } : {};

  const at = (layer: MeasuredLayer, given = conditions): Omit<Fit, "isEitherLayer"> | undefined => {
    for (const settings of settingsAt(layer, readings, kind === "inflight")) {
      const fit = completed(paged.name, { [kind]: layer, ...unit, ...settings }, readings, given);
      if (fit) return { layer, ...fit };
    }
    return undefined;
  };
  const [handler, dependency] = paged.isGateways || countsScrapes ? [] : [at("handler"), at("dependency")];
  const http = (): ReturnType<typeof at> => at(paged.isGateways ? "edge" : "http");
  const hasTool = Object.values(handler?.family.labels ?? {}).some((rule) => holdsField(rule, "tool"));
  const dependencyErrors = conditions.dependencyErrors === "raised" ? "returned" : "raised";
  const isEitherLayer = !!dependency && !!(handler ?? at("handler", { ...conditions, dependencyErrors }));
  // Without the proxy, nothing shows that a family which follows only some tools is about a dependency.
  const inner =
    conditions.hasProxy && !hasTool
      ? (dependency ?? handler)
      : (handler ?? (conditions.hasProxy ? dependency : undefined));
  // One that may count every request, a malformed one too, is an HTTP family unless it knows something of tools.
  const differs = (trial: Trial): boolean =>
    ![undefined, countedAs(readings, "call")].includes(countedAs(readings, trial));
  const knowsTools = hasTool || (["is_error", "raised", "dependency_error"] as const).some(differs);
  const skips = (trial: Trial): boolean => countedAs(readings, trial) === "nothing";
  const proved = knowsTools || skips("malformed") || skips("listing") ? inner : undefined;
  const fit = saw("malformed") || saw("invalid") ? (http() ?? proved) : (proved ?? http());
  if (!fit) return undefined;
  // A slow tool would move the one and not the other.
  const isLayerOpen = isEitherLayer && !hasTool && kind !== "count";
  return { ...fit, isEitherLayer, doubt: amount?.isSure === false ? "unit" : isLayerOpen ? "layer" : undefined };
}

/** The ways of counting to try, the blindest first. A key is set only if an experiment bears on it. */
function settingsAt(layer: MeasuredLayer, readings: Reading[], isGauge: boolean): WrittenDeclaration[] {
  if (layer === "dependency" || isGauge) return [{}];
  const reading = (trial: Trial): Reading | undefined => readingFor(readings, trial);
  const isHandler = layer === "handler";
  const hasDependencyError = reading("dependency_error") ?? reading("dependency_timeout");
  const choices: Record<string, unknown[]> = {
    methods: [methodsOf(readings, isHandler)],
    unknown_tools: isHandler ? [undefined, true] : [undefined],
    is_error:
      isHandler && reading("is_error")
        ? ["success", "failure"]
        : isHandler && hasDependencyError
          ? [undefined, "failure"]
          : [undefined],
    hang_ups: reading("cancellation") ? [false, "cancelled", true] : reading("hang_up") ? [false, true] : [undefined],
  };
  return Object.entries(choices).reduce<WrittenDeclaration[]>(
    (all, [key, values]) =>
      all.flatMap((one) => values.map((value) => (value === undefined ? one : { ...one, [key]: value }))),
    [{}],
  );
}

/** Undefined for the layer's default. */
function methodsOf(readings: Reading[], isHandler: boolean): "all" | string[] | undefined {
  const usual = readings.filter(
    ({ experiment, is }) => ["opening", "listing", "call"].includes(experiment.trial) && is !== "drowned",
  );
  if (countedIn(usual).length === 0) return undefined;
  if (countedIn(usual).length === usual.length) return isHandler ? "all" : undefined;
  const methods = [...new Set(countedIn(readings).map(({ experiment }) => experiment.method))].filter(Boolean);
  return isHandler && methods.join() === "tools/call" ? undefined : methods;
}

/** Adds the `when` and `labels` that the readings call for, and keeps the result only if it replays. */
function completed(
  name: string,
  settings: WrittenDeclaration,
  readings: Reading[],
  conditions: Conditions,
): Pick<Fit, "written" | "family"> | undefined {
  const fields = Object.fromEntries(EXAMPLE_FIELDS.map((field) => [field, `$${field}`]));
  const reporter = familyOf(name, { ...settings, labels: fields })!;
  const isHttp = reporter.source === "http" || reporter.source === "edge";
  const examples = predictions(reporter, readings, conditions).flatMap(({ reading, expected }) =>
    expected ? { fields: expected, labels: reading.is === "counted" ? reading.labels : undefined } : [],
  );
  const [when, labels] = [fitWhen(examples, isHttp), fitLabels(examples, isHttp)];
  if (!when || !labels || !examples.some((one) => one.labels)) return undefined;
  const written = { ...settings, ...when, ...(Object.keys(labels).length > 0 && { labels }) };
  const family = familyOf(name, written);
  return family && !replay(family, readings, conditions) ? { written, family } : undefined;
}

/** Undefined if firedrill.yaml can't hold it, as when a label's value starts like a field. */
function familyOf(name: string, written: WrittenDeclaration): Family | undefined {
  const { data } = declarationSchema.safeParse(written);
  return data && declaredFamily(name, data);
}

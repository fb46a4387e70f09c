// A sample from the series that Prometheus has stored of one replica.

import { LIMITS } from "../../../base/limits.js";
import { InputError } from "../../../base/problem.js";
import { instantQuery, type StoredSeries, targetMetadata } from "../../../prometheus/api/inventory.js";
import type { Api } from "../../../prometheus/api/request.js";
import { readRelabelling } from "../../../prometheus/config/relabelling.js";
import { dropLabels, formatLabels, labelKey, quote } from "../../../prometheus/promql/labels.js";
import type { Labels, PrometheusMajor } from "../../../prometheus/promql/series.js";
import { type Exposition, parseExposition, type SampledFamily } from "../../../prometheus/scrape/exposition.js";
import { relabel } from "../../../prometheus/scrape/relabel.js";
import { sampleText } from "../../../real/calibrate/sample.js";
import { type Mask, SAVED_MARK } from "./saved-file.js";
import type { RunningJob } from "./targets.js";

/** Prometheus makes these itself. */
const NOT_SCRAPED =
  "up|scrape_(duration_seconds|samples_.*|series_added|timeout_seconds|sample_limit|body_size_bytes|response_size_bytes)|ALERTS|ALERTS_FOR_STATE|.*:.*";

export interface StoredSample {
  text: string;
  sample: Exposition;
  /** The job's metric relabelling, which is done to any sample, would change these series a second time. */
  isRelabelledAgain: boolean;
}

/** `recorded` are the names of the recording rules. */
export async function storedSample(
  api: Api,
  { job, sampled, pool }: RunningJob,
  { recorded, major, mask }: { recorded: Set<string>; major: PrometheusMajor; mask: Mask },
): Promise<StoredSample> {
  const selector = formatLabels(sampled).replace(/\}$/, `, __name__!~${quote(NOT_SCRAPED)}}`);
  const [{ value: count } = { value: 0 }] = await instantQuery(api, `count(${selector})`);
  if (count > LIMITS.series)
    throw new InputError({
      message: `one target of "${job}" has ${count} series, which is more than the limit of ${LIMITS.series}`,
      next: "Save a part of its metrics page, and give that with --sample.",
    });
  const stored = (await instantQuery(api, selector)).filter(({ labels }) => !recorded.has(labels.__name__!));
  if (stored.length === 0)
    throw new InputError({
      message: `Prometheus stores nothing of the job "${job}" but its \`up\``,
      next: "Check the job's metrics path and its metric_relabel_configs.",
    });
  const declared = new Map((await targetMetadata(api, formatLabels(sampled))).map((one) => [one.metric, one]));
  const names = new Set(stored.map(({ labels }) => labels.__name__!));
  const families = new Map<string, SampledFamily>();
  const familyOf = (name: string, type: string): SampledFamily => {
    const { help = "", type: stated = type } = declared.get(name) ?? {};
    const known = ["counter", "gauge", "histogram", "summary"].includes(stated) ? stated : type;
    if (!families.has(name))
      families.set(name, {
        name,
        type: known as SampledFamily["type"],
        help: mask(help),
        place: { file: "" },
        series: [],
      });
    return families.get(name)!;
  };
  for (const { labels, value } of stored.sort(inPageOrder)) {
    const exposed = Object.entries(asExposed(labels, sampled)).map(([name, text]) => [name, mask(text)]);
    const name = labels.__name__!;
    familyOf(...familyAndType(labels, names)).series.push({ name, labels: Object.fromEntries(exposed), value });
  }
  // OpenMetrics declares a counter without its `_total`.
  for (const name of declared.keys())
    if (!names.has(`${name}_total`) && !names.has(`${name}_info`)) familyOf(name, "unknown");
  const text = sampleText(families, `${SAVED_MARK} from the series that Prometheus had stored of one replica.`);
  const steps = pool ? readRelabelling(pool.at("metric_relabel_configs"), major) : [];
  return {
    text,
    sample: parseExposition({ file: "the stored series", text }),
    isRelabelledAgain: stored.some(({ labels }) => labelKey(relabel(labels, steps, major) ?? {}) !== labelKey(labels)),
  };
}

function inPageOrder({ labels: a }: StoredSeries, { labels: b }: StoredSeries): number {
  const [first, second] = [a, b].map((labels) => `${labels.__name__} ${labelKey(dropLabels(labels, ["le"]))}`);
  const bound = ({ le = "0" }: Labels): number => Number(le.replace("Inf", "Infinity"));
  return first === second ? Math.sign(bound(a) - bound(b)) : first! < second! ? -1 : 1;
}

/** Without the target's labels. One of the page's own that clashed with those was given the prefix `exported_`. */
function asExposed(stored: Labels, target: Labels): Labels {
  const own = Object.entries(dropLabels(stored, ["__name__", ...Object.keys(target)]));
  const unprefixed = (name: string): string => name.replace(/^exported_/, "");
  return Object.fromEntries(own.map(([name, value]) => [unprefixed(name) in target ? unprefixed(name) : name, value]));
}

/** By the conventions for names, which hold unless the page declared otherwise. */
function familyAndType({ __name__: name = "", le, quantile }: Labels, names: Set<string>): [string, string] {
  const stem = name.replace(/_(bucket|sum|count)$/, "");
  if (stem !== name && (le !== undefined || names.has(`${stem}_bucket`))) return [stem, "histogram"];
  if (quantile !== undefined) return [name, "summary"];
  if (stem !== name && names.has(`${stem}_sum`) && names.has(`${stem}_count`)) return [stem, "summary"];
  return [name, name.endsWith("_total") ? "counter" : "unknown"];
}

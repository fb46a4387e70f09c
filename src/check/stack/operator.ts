// Whether the Prometheus Operator takes up the server's monitor and the rules.
import { formatDuration } from "../../base/duration.js";
import {
  MONITORS,
  mainEndpoint,
  objectLabels,
  ofKind,
  ownerOf,
  RULERS,
  SCRAPERS,
  selectsLabels,
  specOf,
  WORKLOADS,
  whyUnselected,
} from "../../prometheus/config/operator.js";
import { durationField, flag, items, keyOf, text } from "../../prometheus/files/fields.js";
import type { Unwrapped } from "../../prometheus/files/kubernetes.js";
import type { Yaml } from "../../prometheus/files/yaml.js";
import { groupBy } from "../../prometheus/promql/memo.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import { NO_ALERTMANAGER } from "./alerting.js";
import { alertsNeeding, IF_ELSEWHERE, type StackContext, stackProblem } from "./problem.js";

type Stopped = Pick<StackProblem, "link" | "rules">;

const titleOf = ({ kind, name }: Unwrapped): string => `the ${kind} "${name}"`;

function ownerProblems(context: StackContext, owner: Unwrapped, object: Unwrapped, stopped: Stopped): StackProblem[] {
  const replicas = specOf(owner).at("replicas");
  if (replicas.value === "0") {
    const message = `${titleOf(owner)} has no replicas`;
    return stackProblem(context, { ...stopped, place: replicas.placeOf(), message, next: "Run at least one." });
  }
  const unselected = whyUnselected(owner, object, context.objects);
  if (!unselected) return [];
  const { selector, isCertain } = unselected;
  const key = keyOf(selector);
  const cause = selector.value ? `its ${key} ${isCertain ? "doesn't" : "may not"} match` : `it has no ${key}`;
  return stackProblem(context, {
    ...stopped,
    place: selector.placeOf(),
    message: `${titleOf(owner)} ${isCertain ? "doesn't" : "may not"} select ${titleOf(object)}: ${cause}`,
    next: isCertain
      ? `Make them agree. "${key}: {}" selects all.`
      : "Give both a namespace, and put the Namespace object beside them.",
    unless: isCertain ? undefined : { vouch: key, when: "If it does select it" },
  });
}

export function ruleSelectionProblems(context: StackContext): StackProblem[] {
  const { ruleSet, objects, file } = context;
  const rulers = file ? [] : ofKind(objects, RULERS);
  const resources = groupBy(
    ruleSet.groups.filter(({ origin }) => origin.kind === "PrometheusRule"),
    ({ origin }) => origin,
  );
  return [...resources].flatMap(([resource, groups]) => {
    const ruler = ownerOf(resource, rulers, objects);
    if (!ruler) return [];
    const rules = alertsNeeding(
      context,
      groups.flatMap((group) => group.rules),
    );
    return [
      ...ownerProblems(context, ruler, resource, { link: "rule", rules }),
      ...enforcedNamespace(context, ruler, resource, rules),
      ...missingAlertmanager(context, ruler, rules),
    ];
  });
}

function missingAlertmanager(context: StackContext, ruler: Unwrapped, rules: number[]): StackProblem[] {
  const spec = specOf(ruler);
  const isListed = [spec.at("alerting", "alertmanagers"), spec.at("alertmanagersUrl")].some(
    (list) => items(list).length > 0,
  );
  const isInSecret = ["additionalAlertManagerConfigs", "alertmanagersConfig"].some((key) => spec.at(key).value);
  if (isListed || isInSecret || context.config.alertmanager === undefined) return [];
  return stackProblem(context, {
    link: "route",
    rules,
    place: spec.placeOf(["alerting"]),
    message: NO_ALERTMANAGER.replace("Prometheus", titleOf(ruler)),
    next: `Name it under spec.${ruler.kind === "ThanosRuler" ? "alertmanagersUrl" : "alerting.alertmanagers"}. ${IF_ELSEWHERE}`,
  });
}

/** The operator makes each rule read only the series of its own namespace. */
function enforcedNamespace(
  context: StackContext,
  ruler: Unwrapped,
  { namespace }: Unwrapped,
  rules: number[],
): StackProblem[] {
  const [spec, ours] = [specOf(ruler), context.monitor?.namespace ?? context.config.stack.target.namespace];
  if (!spec.at("enforcedNamespaceLabel").value || !namespace || !ours || namespace === ours) return [];
  const hasExceptions = ["excludedFromEnforcement", "prometheusRulesExcludedFromEnforce"].some(
    (key) => spec.at(key).value,
  );
  return stackProblem(context, {
    link: "rule",
    rules,
    place: spec.placeOf(["enforcedNamespaceLabel"]),
    message: `the rules may read only the namespace "${namespace}", and the server's series are of "${ours}"`,
    next: "Move the PrometheusRule there.",
    unless: hasExceptions ? { vouch: "enforcedNamespaceLabel", when: "If it is among the exceptions" } : undefined,
  });
}

export function monitorProblems(context: StackContext): StackProblem[] {
  const { monitor, scraper, objects, file, config } = context;
  if (file || config.stack.isPushed) return [];
  if (!monitor) {
    const [first] = ofKind(objects, MONITORS);
    if (!first || ofKind(objects, SCRAPERS).length === 0) return [];
    return stackProblem(context, {
      link: "evidence",
      place: first.document.placeOf(["kind"]),
      message: "none of the monitors is known to scrape the server",
      next: "Name the one that does under prometheus.job.",
      unless: { vouch: "scrape_configs", when: "If its series arrive another way" },
    });
  }
  return [
    ...(scraper ? ownerProblems(context, scraper, monitor, { link: "evidence" }) : []),
    ...endpointProblems(context, monitor),
    ...unselectedServer(context, monitor),
  ];
}

function endpointProblems(context: StackContext, monitor: Unwrapped): StackProblem[] {
  const { job, config } = context;
  const endpoint = mainEndpoint(monitor);
  const { interval = Number.POSITIVE_INFINITY, metricRelabelling } = job!;
  if ((durationField(endpoint.at("scrapeTimeout")) ?? 0) > interval) {
    const message = `scrapeTimeout is longer than the interval of ${formatDuration(interval)}, so the operator rejects ${titleOf(monitor)}`;
    return stackProblem(context, {
      link: "evidence",
      place: endpoint.placeOf(["scrapeTimeout"]),
      message,
      next: "Shorten it.",
    });
  }
  // A monitor that comes with --rules is read after the config is.
  const isSlower = (job!.interval ?? 0) > config.intervals.scrape;
  if (!isSlower && metricRelabelling.length === config.metrics.relabelling.length) return [];
  const key = isSlower ? "interval" : "metricRelabelings";
  return stackProblem(context, {
    link: "evidence",
    place: endpoint.placeOf([key]),
    message: `the scenarios ran without the ${key} of ${titleOf(monitor)}`,
    next: "Name its file under `prometheus` in firedrill.yaml.",
    unless: { vouch: key, when: "If that changes no alert" },
  });
}

/** Says nothing unless the server's own Service or workload is in the files. */
function unselectedServer(context: StackContext, monitor: Unwrapped): StackProblem[] {
  const { objects, config, scraper } = context;
  const spec = specOf(monitor);
  const isOfPods = monitor.kind === "PodMonitor";
  const candidates = ofKind(objects, isOfPods ? WORKLOADS : ["Service"]);
  const labelled = (one: Unwrapped): Yaml => (isOfPods ? specOf(one).at("template") : one.document);
  const matching = candidates.filter((one) => selectsLabels(spec.at("selector"), objectLabels(labelled(one))));
  const isConfined = scraper && flag(specOf(scraper).at("ignoreNamespaceSelectors"));
  const names = isConfined ? [] : items(spec.at("namespaceSelector", "matchNames")).map(text);
  const isAnywhere = !isConfined && flag(spec.at("namespaceSelector", "any"));
  const selected = matching.filter(
    ({ namespace }) =>
      isAnywhere ||
      !namespace ||
      (names.length > 0 ? names.includes(namespace) : (monitor.namespace ?? namespace) === namespace),
  );
  const problem = (node: Yaml, message: string): StackProblem[] =>
    stackProblem(context, { link: "evidence", place: node.placeOf(), message, next: "Make them agree." });
  if (selected.length === 0) {
    const server = matching[0] ?? candidates.find(({ name }) => [monitor.name, config.stack.target.job].includes(name));
    const key = matching[0] ? "namespaceSelector" : "selector";
    return server ? problem(spec.at(key), `${titleOf(monitor)} doesn't select ${titleOf(server)}: see its ${key}`) : [];
  }
  const port = mainEndpoint(monitor).at("port");
  const portsOf = (one: Unwrapped): Yaml[] =>
    (isOfPods ? items(labelled(one).at("spec", "containers")) : [specOf(one)]).flatMap((owner) =>
      items(owner.at("ports")),
    );
  if (!port.value || selected.flatMap(portsOf).some((one) => one.at("name").value === port.value)) return [];
  return problem(port, `${titleOf(selected[0]!)} has no port named "${text(port)}"`);
}

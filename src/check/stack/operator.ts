// Whether the Prometheus Operator takes up the server's monitor and the rules.
import { formatDuration } from "../../base/duration.js";
import { labelledPart, mainEndpoint, monitoredObjects, scrapeClassOf } from "../../prometheus/config/monitor.js";
import {
  MONITORS,
  OPERATOR_INTERVAL,
  objectLabels,
  ofKind,
  ownerOf,
  RULERS,
  SCRAPERS,
  specOf,
  WORKLOADS,
  whyUnselected,
} from "../../prometheus/config/operator.js";
import { alertmanagersOf } from "../../prometheus/config/ruler.js";
import { durationField, flag, items, keyOf, text, textMap } from "../../prometheus/files/fields.js";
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
  const selected = [...resources].flatMap(([resource, groups]) => {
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
      ...unseenRelabelling(context, ruler, rules),
      ...scrapedByAnother(context, ruler, rules),
    ];
  });
  return [...selected, ...(file ? [] : missingRuler(context, rulers))];
}

/** An agent evaluates no rules, and neither does a resource with no ruleSelector. */
function missingRuler(context: StackContext, rulers: Unwrapped[]): StackProblem[] {
  const idle = rulers[0] ?? ofKind(context.objects, SCRAPERS)[0];
  if (!idle || rulers.some((ruler) => specOf(ruler).at("ruleSelector").value)) return [];
  const left = context.ruleSet.groups.filter(({ origin }) => rulers.length === 0 || origin.kind !== "PrometheusRule");
  if (left.length === 0) return [];
  return stackProblem(context, {
    link: "rule",
    rules:
      left.length < context.ruleSet.groups.length
        ? alertsNeeding(
            context,
            left.flatMap(({ rules }) => rules),
          )
        : undefined,
    place: idle.document.placeOf(["kind"]),
    message: `nothing here evaluates the rules: ${titleOf(idle)} ${rulers[0] ? "has no ruleSelector" : "only scrapes"}`,
    next: `Have a Prometheus or a ThanosRuler select them. ${IF_ELSEWHERE}`,
    unless: { vouch: "ruleSelector", when: "If one that isn't among these files does" },
  });
}

function missingAlertmanager(context: StackContext, ruler: Unwrapped, rules: number[]): StackProblem[] {
  const spec = specOf(ruler);
  const isListed = [...alertmanagersOf(ruler, context.config.major), ...items(spec.at("alertmanagersUrl"))].length > 0;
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

function unseenRelabelling(context: StackContext, ruler: Unwrapped, rules: number[]): StackProblem[] {
  if (context.config.alertmanager === undefined) return [];
  return ["additionalAlertRelabelConfigs", "alertRelabelConfigs", "alertRelabelConfigFile"]
    .filter((key) => specOf(ruler).at(key).value)
    .flatMap((key) =>
      stackProblem(context, {
        link: "route",
        rules,
        place: specOf(ruler).placeOf([key]),
        message: `${titleOf(ruler)} relabels its alerts with steps that aren't read here`,
        next: "Look at them.",
        unless: { vouch: key, when: "If they drop and reroute none of these alerts" },
      }),
    );
}

/** A Prometheus evaluates rules on the series that it has itself. */
function scrapedByAnother(context: StackContext, ruler: Unwrapped, rules: number[]): StackProblem[] {
  const { monitor, scraper, objects } = context;
  if (!monitor || !scraper || ruler === scraper || ruler.kind !== "Prometheus") return [];
  const unselected = whyUnselected(ruler, monitor, objects);
  if (!unselected) return [];
  return stackProblem(context, {
    link: "evidence",
    rules,
    place: unselected.selector.placeOf(),
    message: `${titleOf(ruler)} evaluates the rules, and doesn't select ${titleOf(monitor)}`,
    next: "Have one Prometheus select both.",
    unless: { vouch: "remoteWrite", when: `If ${titleOf(scraper)} sends it the series` },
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
  if (file || config.stack.pipeline === "pushed") return [];
  if (!monitor) {
    const [scraper, other] = [SCRAPERS, MONITORS].map((kinds) => ofKind(objects, kinds)[0]);
    const isAsked = config.stack.file !== undefined || config.stack.job !== undefined;
    // With only rules among the files, nothing says how the server is scraped.
    const first = scraper || isAsked ? (other ?? scraper) : undefined;
    if (!first) return [];
    return stackProblem(context, {
      link: "evidence",
      place: first.document.placeOf(["kind"]),
      message: other
        ? "none of the monitors is known to scrape the server"
        : `no ServiceMonitor or PodMonitor has ${titleOf(first)} scrape the server`,
      next: other ? "Name the one that does under prometheus.job." : "Add one, or list its file under `rules`.",
      unless: { vouch: "scrape_configs", when: "If its series arrive another way" },
    });
  }
  return [
    ...(scraper ? ownerProblems(context, scraper, monitor, { link: "evidence" }) : []),
    ...(scraper ? rejections(context, scraper, monitor) : []),
    ...endpointProblems(context, monitor),
    ...unselectedServer(context, monitor),
  ];
}

/** What makes the operator leave out the monitor, or the whole config. */
function rejections(context: StackContext, scraper: Unwrapped, monitor: Unwrapped): StackProblem[] {
  const problem = (node: Yaml, message: string, next: string): StackProblem[] =>
    stackProblem(context, { link: "evidence", place: node.placeOf(), message, next });
  const [spec, named] = [specOf(scraper), specOf(monitor).at("scrapeClass")];
  if ((durationField(spec.at("scrapeTimeout")) ?? 0) > (durationField(spec.at("scrapeInterval")) || OPERATOR_INTERVAL))
    return problem(
      spec.at("scrapeTimeout"),
      `scrapeTimeout is longer than scrapeInterval, so the operator rejects ${titleOf(scraper)}`,
      "Shorten it.",
    );
  const rejected = `so the operator rejects ${titleOf(monitor)}`;
  if (named.value && !scrapeClassOf(monitor, scraper))
    return problem(named, `${titleOf(scraper)} has no scrape class "${text(named)}", ${rejected}`, "Make them agree.");
  const file = items(specOf(monitor).at("endpoints"))
    .flatMap((one) => [
      one.at("bearerTokenFile"),
      ...["caFile", "certFile", "keyFile"].map((key) => one.at("tlsConfig", key)),
    ])
    .find(({ value }) => value);
  if (!file || !flag(spec.at("arbitraryFSAccessThroughSMs", "deny"))) return [];
  return problem(file, `${titleOf(scraper)} lets no monitor name a file, ${rejected}`, "Take it from a Secret.");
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
  const { candidates, matching, selected } = monitoredObjects(monitor, scraper, objects);
  const problem = (node: Yaml, message: string): StackProblem[] =>
    stackProblem(context, { link: "evidence", place: node.placeOf(), message, next: "Make them agree." });
  if (selected.length === 0) {
    const server = matching[0] ?? candidates.find(({ name }) => [monitor.name, config.stack.target.job].includes(name));
    const key = matching[0] ? "namespaceSelector" : "selector";
    return server ? problem(spec.at(key), `${titleOf(monitor)} doesn't select ${titleOf(server)}: see its ${key}`) : [];
  }
  const port = mainEndpoint(monitor).at("port");
  const withPort = selected.filter((one) => !port.value || portNamed(text(port), one));
  if (withPort.length === 0) return problem(port, `${titleOf(selected[0]!)} has no port named "${text(port)}"`);
  const problems = withPort.map((one) => (one.kind === "Service" ? serviceProblems(context, one, text(port)) : []));
  return problems.some(({ length }) => length === 0) ? [] : problems[0]!;
}

function portNamed(name: string, object: Unwrapped): Yaml | undefined {
  const pod = labelledPart(object).at("spec");
  const owners =
    object.kind === "Service" ? [pod] : ["containers", "initContainers"].flatMap((key) => items(pod.at(key)));
  return owners.flatMap((owner) => items(owner.at("ports"))).find((one) => one.at("name").value === name);
}

/** A Service with no pods behind its port gives Prometheus no target. */
function serviceProblems(context: StackContext, service: Unwrapped, port: string): StackProblem[] {
  const selector = specOf(service).at("selector");
  const wanted = Object.entries(textMap(selector));
  const workloads = ofKind(context.objects, WORKLOADS).filter(
    ({ namespace }) => !namespace || !service.namespace || namespace === service.namespace,
  );
  const behind = workloads.filter((one) =>
    wanted.every(([key, value]) => objectLabels(labelledPart(one))[key] === value),
  );
  const namesake = workloads.find(({ name }) => name === service.name);
  const doubt = (node: Yaml, message: string, when: string): StackProblem[] =>
    stackProblem(context, {
      link: "evidence",
      place: node.placeOf(),
      message,
      next: "Make them agree.",
      unless: { vouch: keyOf(node), when },
    });
  if (behind.length === 0 && namesake)
    return doubt(
      selector,
      `${titleOf(service)} doesn't select the pods of ${titleOf(namesake)}`,
      "If a deployment step adds those labels",
    );
  const target = portNamed(port, service)?.at("targetPort");
  if (
    wanted.length === 0 ||
    !behind[0] ||
    !target ||
    /^\d*$/.test(text(target)) ||
    behind.some((one) => portNamed(text(target), one))
  )
    return [];
  return doubt(
    target,
    `${titleOf(behind[0])} has no port named "${text(target)}"`,
    "If a container that is added later has it",
  );
}

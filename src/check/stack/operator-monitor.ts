// Whether the Prometheus Operator takes up the server's ServiceMonitor or PodMonitor.
import { formatDuration } from "../../base/duration.js";
import { labelledPart, mainEndpoint, monitoredObjects, scrapeClassOf } from "../../prometheus/config/monitor.js";
import {
  MONITORS,
  OPERATOR_INTERVAL,
  objectLabels,
  ofKind,
  SCRAPERS,
  specOf,
  WORKLOADS,
} from "../../prometheus/config/operator.js";
import { durationField, flag, items, keyOf, text, textMap } from "../../prometheus/files/fields.js";
import type { Unwrapped } from "../../prometheus/files/kubernetes.js";
import type { Yaml } from "../../prometheus/files/yaml.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import { ownerProblems, titleOf } from "./operator-owner.js";
import { type StackContext, stackProblem } from "./problem.js";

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

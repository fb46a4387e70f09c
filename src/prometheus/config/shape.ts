// The keys and values that Prometheus takes in prometheus.yml. With any other, it refuses to start.
import { didYouMean } from "../../base/suggest.js";
import {
  byteSize,
  durationField,
  flag,
  integer,
  items,
  refuse,
  refuseQuoted,
  text,
  textMap,
  unknownKeys,
} from "../files/fields.js";
import type { Yaml } from "../files/yaml.js";
import { CLASSIC_LABEL_NAME } from "../promql/labels.js";
import type { PrometheusMajor } from "../promql/series.js";
import { readRelabelling } from "./relabelling.js";

interface Reading {
  major: PrometheusMajor;
  /** Keys that a newer version may have. */
  unknown: Yaml[];
}

type Validator = (node: Yaml, reading: Reading) => unknown;
type Fields = Record<string, Validator>;

/** What a deployment step may fill in. Prometheus itself expands variables only in external labels. */
export const PLACEHOLDER = /\$[{(]?[A-Za-z_]|\{\{|^<.*>|%\{|__[A-Z][A-Z\d_]*__/;

const each = (keys: string, check: Validator): Fields =>
  Object.fromEntries(keys.split(/\s+/).map((key) => [key, check]));
const anything: Validator = () => {};

const mapping =
  (fields: Fields, ...more: Validator[]): Validator =>
  (node, reading) => {
    reading.unknown.push(...unknownKeys(node, Object.keys(fields)));
    for (const [key, check] of Object.entries(fields)) {
      const { value } = node.at(key);
      if (value !== undefined && !(typeof value === "string" && PLACEHOLDER.test(value))) check(node.at(key), reading);
    }
    for (const check of more) check(node, reading);
  };

const list =
  (check: Validator): Validator =>
  (node, reading) => {
    for (const item of items(node)) check(item, reading);
  };

const oneOf =
  (...choices: string[]): Validator =>
  (node) =>
    node.value === null ||
    choices.includes(text(node)) ||
    refuse(node, `Prometheus doesn't take "${text(node)}" here`, didYouMean(text(node), choices));

const needs =
  (key: string): Validator =>
  (node) =>
    node.at(key).value || refuse(node, `this entry has no ${key}`, "Add one, or remove the entry.");

const only =
  (version: PrometheusMajor, check: Validator): Validator =>
  (node, reading) =>
    reading.major === version
      ? check(node, reading)
      : refuse(
          node,
          `only Prometheus ${version} takes this`,
          `Remove it. If you run that version, set "version: ${version}" under \`prometheus\` in firedrill.yaml.`,
        );

const atMostOne =
  (...keys: string[]): Validator =>
  (node) => {
    const [first, second] = keys.filter((key) => node.at(key).value);
    if (second) refuse(node.at(second), `Prometheus takes only one of ${first} and ${second}`, "Remove one.");
  };

const count: Validator = (node) =>
  (integer(refuseQuoted(node)) ?? 0) >= 0 || refuse(node, "a limit cannot be negative", "Write 0 for no limit.");

const relabelling: Validator = (node, { major }) => readRelabelling(node, major);

const labels: Validator = (node, { major }) => {
  const invalid = Object.keys(textMap(node)).find((name) => major === 2 && !CLASSIC_LABEL_NAME.test(name));
  if (invalid !== undefined)
    refuse(
      node.at(invalid),
      `"${invalid}" is not a label name in Prometheus 2`,
      "Use letters, digits and underscores.",
    );
};

const glob: Validator = (node) =>
  /\*.*\//.test(text(node)) &&
  refuse(node, "Prometheus takes * only in the last part of a path", "List each folder, as in rules/a/*.yml.");

const protocol: Validator = (node, reading) =>
  (node.value === "PrometheusText1.0.0"
    ? only(3, anything)
    : oneOf("PrometheusProto", "OpenMetricsText0.0.1", "OpenMetricsText1.0.0", "PrometheusText0.0.4"))(node, reading);

const protocols: Validator = (node, reading) => {
  list(protocol)(node, reading);
  const names = items(node).map(text);
  if (node.value && (names.length === 0 || new Set(names).size < names.length))
    refuse(node, "scrape_protocols must name at least one protocol, and each only once", "Correct it, or remove it.");
};

const PROXY = each("proxy_url no_proxy proxy_from_environment proxy_connect_header", anything);

const tls = mapping({
  ...each("ca ca_file ca_ref cert cert_file cert_ref key key_file key_ref server_name min_version max_version", text),
  insecure_skip_verify: flag,
});

const HTTP_CLIENT: Fields = {
  ...PROXY,
  basic_auth: mapping(
    each("username username_file username_ref password password_file password_ref", text),
    atMostOne("password", "password_file", "password_ref"),
  ),
  authorization: mapping(
    each("type credentials credentials_file credentials_ref", text),
    atMostOne("credentials", "credentials_file", "credentials_ref"),
  ),
  ...each("bearer_token bearer_token_file", text),
  ...each("oauth2 http_headers", anything),
  ...each("follow_redirects enable_http2", flag),
  tls_config: tls,
};

const oneLogin = atMostOne("basic_auth", "authorization", "oauth2", "sigv4", "bearer_token", "bearer_token_file");

const discoveryFile: Validator = (node, reading) => {
  glob(node, reading);
  if (!/\.(json|ya?ml)$/i.test(text(node)))
    refuse(node, "a file of targets must end in .json, .yml or .yaml", "Rename it.");
};

const SERVICES = `aws azure consul digitalocean dns docker dockerswarm ec2 eureka gce hetzner http ionos kuma lightsail
  linode marathon nerve nomad oci openstack outscale ovhcloud puppetdb scaleway serverset stackit triton uyuni vultr`;

const DISCOVERY: Fields = {
  ...each(SERVICES.replace(/\w+/g, "$&_sd_configs"), items),
  static_configs: list(mapping({ targets: list(text), labels })),
  file_sd_configs: list(mapping({ files: list(discoveryFile), refresh_interval: durationField }, needs("files"))),
  kubernetes_sd_configs: list(
    mapping(
      {
        ...HTTP_CLIENT,
        ...each("api_server kubeconfig_file selectors attach_metadata", anything),
        role: oneOf("pod", "service", "endpoints", "endpointslice", "node", "ingress"),
        namespaces: mapping({ own_namespace: flag, names: list(text) }),
      },
      needs("role"),
    ),
  ),
  relabel_configs: relabelling,
};

/** Relabelling could still make an address of it. */
const addresses: Validator = (node) => {
  if (items(node.at("relabel_configs")).length > 0) return;
  const all = items(node.at("static_configs")).flatMap((group) => items(group.at("targets")));
  const url = all.find((target) => text(target).includes("/"));
  if (url) refuse(url, "a target is a host and a port, with no scheme or path", "Move those to their own keys.");
};

const SCRAPING: Fields = {
  ...each("scrape_interval scrape_timeout", durationField),
  ...each("sample_limit target_limit label_limit label_name_length_limit label_value_length_limit", count),
  keep_dropped_targets: count,
  body_size_limit: byteSize,
  scrape_protocols: protocols,
  scrape_failure_log_file: text,
  metric_name_validation_scheme: oneOf("", "utf8", "legacy"),
  metric_name_escaping_scheme: only(3, oneOf("", "allow-utf-8", "underscores", "dots", "values")),
  ...each("scrape_native_histograms always_scrape_classic_histograms", only(3, flag)),
  ...each("convert_classic_histograms_to_nhcb extra_scrape_metrics", only(3, flag)),
};

const job = mapping(
  {
    ...SCRAPING,
    ...HTTP_CLIENT,
    ...DISCOVERY,
    ...each("job_name metrics_path scheme native_histogram_min_bucket_factor", text),
    ...each("honor_labels honor_timestamps track_timestamps_staleness enable_compression", flag),
    params: (node) => Object.keys(node.value ?? {}).map((name) => items(node.at(name))),
    fallback_scrape_protocol: only(3, protocol),
    scrape_classic_histograms: only(2, flag),
    native_histogram_bucket_limit: count,
    metric_relabel_configs: relabelling,
  },
  needs("job_name"),
  oneLogin,
  addresses,
);

const alertmanager = mapping(
  {
    ...HTTP_CLIENT,
    ...DISCOVERY,
    ...each("scheme path_prefix", text),
    sigv4: anything,
    timeout: durationField,
    api_version: (node, reading) => (node.value === "v1" ? only(2, anything) : oneOf("v2"))(node, reading),
    alert_relabel_configs: relabelling,
  },
  oneLogin,
  addresses,
);

const remote = (fields: Fields): Validator =>
  list(
    mapping(
      { ...HTTP_CLIENT, ...each("url name headers", anything), remote_timeout: durationField, ...fields },
      needs("url"),
      oneLogin,
    ),
  );

const SCRAPE_FILE: Fields = { scrape_configs: list(job) };

const CONFIG: Fields = {
  ...SCRAPE_FILE,
  global: mapping({
    ...SCRAPING,
    ...each("evaluation_interval rule_query_offset", durationField),
    query_log_file: text,
    external_labels: labels,
  }),
  alerting: mapping({ alert_relabel_configs: relabelling, alertmanagers: list(alertmanager) }),
  ...each("rule_files scrape_config_files", list(glob)),
  remote_write: remote({
    write_relabel_configs: relabelling,
    ...each("send_exemplars send_native_histograms round_robin_dns failed_request_logging", flag),
    ...each("protobuf_message queue_config metadata_config sigv4 azuread google_iam", anything),
  }),
  remote_read: remote(each("chunked_read_limit read_recent required_matchers filter_external_labels", anything)),
  runtime: mapping({ gogc: integer }),
  storage: mapping({
    tsdb: mapping(
      each("out_of_order_time_window stale_series_compaction_threshold chunk_encoding retention", anything),
    ),
    exemplars: mapping({ max_exemplars: integer }),
  }),
  tracing: mapping(
    each("client_type endpoint sampling_fraction insecure tls_config headers compression timeout", anything),
  ),
  otlp: anything,
};

/** Refuses what Prometheus refuses, and returns the keys that we don't know. `included` are its `scrape_config_files`. */
export function checkShape(document: Yaml, included: Yaml[], major: PrometheusMajor): Yaml[] {
  const reading: Reading = { major, unknown: [] };
  mapping(CONFIG)(document, reading);
  for (const one of included) mapping(SCRAPE_FILE)(one, reading);
  return reading.unknown;
}

const PREFIXES =
  /^(process|go|nodejs|python|jvm|dotnet|v8js|tokio|system|promhttp|kube|kubelet|container|node|prometheus|alertmanager|scrape)_/;

/** A metric of the runtime or the platform. An MCP fault doesn't move it, but for a restart. */
export function isPlatformMetric(name: string): boolean {
  return PREFIXES.test(name);
}

const PREFIXES =
  /^(process|go|nodejs|python|jvm|dotnet|v8js|tokio|system|promhttp|kube|kubelet|container|node|prometheus|alertmanager|scrape)_/;

/** A metric of the runtime or the platform. An MCP fault doesn't move it, but for a restart. */
export function isPlatformMetric(name: string): boolean {
  return PREFIXES.test(name);
}

/** For `unrelated`: a pattern for each runtime among these names. */
export function platformPatterns(names: Iterable<string>): string[] {
  return [...new Set([...names].filter(isPlatformMetric).map((name) => `${name.split("_")[0]}_*`))];
}

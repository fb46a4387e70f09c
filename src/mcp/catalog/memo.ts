const MOST_ENTRIES = 20_000;

/** Computes a value once for each key. A full cache starts afresh, so that a monitor can run for months. */
export function remember<K, V>(cache: Map<K, V>, key: K, compute: () => V, most = MOST_ENTRIES): V {
  const known = cache.get(key);
  if (known !== undefined || cache.has(key)) return known as V;
  const value = compute();
  if (cache.size >= most) cache.clear();
  cache.set(key, value);
  return value;
}

/** Computes once for each JSON content, and skips even the serializing for an object that it has seen. */
export function byContent<K, V>(compute: (json: K, text: string) => V): (json: K) => V {
  const byObject = new WeakMap<object, V>();
  const byText = new Map<string, V>();
  return (json) => {
    const isObject = typeof json === "object" && json !== null;
    if (isObject && byObject.has(json)) return byObject.get(json) as V;
    const text = JSON.stringify(json) ?? "";
    const value = remember(byText, text, () => compute(json, text));
    if (isObject) byObject.set(json, value);
    return value;
  };
}

interface Cache<Key, Value> {
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** `compute`, called once for each key. Pass a WeakMap to keep nothing alive. */
export function memo<Key, Value>(
  compute: (key: Key) => Value,
  cache: Cache<Key, Value> = new Map<Key, Value>(),
): (key: Key) => Value {
  return (key) => {
    let value = cache.get(key);
    if (value === undefined) {
      value = compute(key);
      cache.set(key, value);
    }
    return value;
  };
}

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
export function byContent<K, V>(
  compute: (json: K, text: string) => V,
  contentOf = (json: K): unknown => json,
): (json: K) => V {
  const byObject = new WeakMap<object, V>();
  const byText = new Map<string, V>();
  return (json) => {
    const isObject = typeof json === "object" && json !== null;
    if (isObject && byObject.has(json)) return byObject.get(json) as V;
    const text = JSON.stringify(contentOf(json)) ?? "";
    const value = remember(byText, text, () => compute(json, text));
    if (isObject) byObject.set(json, value);
    return value;
  };
}

/** `compute`, but for an input that is like the one before. Neighbouring buckets of a histogram often are. */
export function reusingLast<Input, Value>(
  compute: (input: Input) => Value,
  isAlike: (a: Input, b: Input) => boolean,
): (input: Input) => Value {
  let last: { input: Input; value: Value } | undefined;
  return (input) => {
    if (!last || !isAlike(last.input, input)) last = { input, value: compute(input) };
    return last.value;
  };
}

/** Gives the object a property that is made when it is first read. */
export function onFirstUse(object: object, name: string, make: () => unknown): void {
  const get = (): unknown => {
    const value = make();
    Object.defineProperty(object, name, { value });
    return value;
  };
  Object.defineProperty(object, name, { get, enumerable: true, configurable: true });
}

/** The items under each key, in order of first appearance. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

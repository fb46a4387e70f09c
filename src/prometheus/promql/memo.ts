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

/** `compute`, called once for all the keys whose `content` is the same as JSON. */
export function memoByContent<Key extends object, Value>(
  compute: (key: Key) => Value,
  content: (key: Key) => unknown,
): (key: Key) => Value {
  const known = new Map<string, Value>();
  return memo((key) => memo(() => compute(key), known)(JSON.stringify(content(key))), new WeakMap());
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

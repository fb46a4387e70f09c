const MOST_ENTRIES = 10_000;

/** Forgets its oldest entry when it is full: clients that never clean up must not make a long-running fake grow. */
export class BoundedMap<Key, Value> extends Map<Key, Value> {
  override set(key: Key, value: Value): this {
    if (this.size >= MOST_ENTRIES && !this.has(key)) this.delete(this.keys().next().value!);
    return super.set(key, value);
  }
}

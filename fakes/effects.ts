/** The system of record behind a fake: what each caller's calls have really done, whatever their results said. */
export class Effects {
  readonly #unclaimed = new Map<string, number>();

  leave(caller: string, purpose: string): void {
    const key = `${caller} ${purpose}`;
    this.#unclaimed.set(key, (this.#unclaimed.get(key) ?? 0) + 1);
  }

  /** Whether a call has left an effect that no earlier read-back found. */
  claim(caller: string, purpose: string): boolean {
    const key = `${caller} ${purpose}`;
    const count = this.#unclaimed.get(key) ?? 0;
    if (count > 0) this.#unclaimed.set(key, count - 1);
    return count > 0;
  }
}

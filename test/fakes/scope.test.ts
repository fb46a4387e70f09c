import { expect, test } from "vitest";
import { seededStreams } from "../../fakes/random.js";
import { sampler } from "../../fakes/scope.js";

const exchange = (name, tool) => ({ caller: { actor: "agent", name, weight: 1 }, method: "tools/call", tool });
const CYCLE = ["a", "b"].flatMap((name) => ["v", "w", "x", "y", "z"].map((tool) => exchange(name, tool)));

test.each([0.031, 0.1, 0.25, 0.5])("a share of %f holds in every window, and for every kind of call", (share) => {
  for (let seed = 1; seed <= 20; seed++) {
    const isChosen = sampler(share, seededStreams(seed)("share"));
    const chosen = Array.from({ length: 3000 }, (_, i) => isChosen(CYCLE[i % CYCLE.length]));
    const worst = (groups, size) =>
      Math.max(...groups.map((one) => Math.abs(one.filter(Boolean).length - share * size)));
    const windows = Array.from({ length: 100 }, (_, i) => chosen.slice(i * 28, i * 28 + 150));
    expect(worst(windows, 150)).toBeLessThan(2);
    const kinds = CYCLE.map((_, kind) => chosen.filter((_, i) => i % CYCLE.length === kind));
    expect(worst(kinds, 300)).toBeLessThan(3);
  }
});

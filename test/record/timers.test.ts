import fc from "fast-check";
import { expect, test } from "vitest";
import { Timer, Timers } from "../../src/record/timers.js";

test("timers come due in order of time, and then of adding, whichever of them have left", () => {
  const step = fc.record({ at: fc.constantFrom(0, 1, 2, 3, 5, 8, 30_000), leaves: fc.option(fc.nat()) });
  const property = fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
    const [timers, added, gone] = [new Timers(), [], new Set()];
    for (const { at, leaves } of steps) {
      added.push(new Timer(at, () => {}, false));
      timers.add(added.at(-1));
      if (leaves === null) continue;
      // Some leave twice, as a timer that has run is often cancelled too.
      added[leaves % added.length].leave();
      gone.add(leaves % added.length);
    }
    const due = [];
    for (; timers.next.at < Infinity; timers.next.leave()) due.push(added.indexOf(timers.next));
    expect(due).toEqual([...added.keys()].filter((i) => !gone.has(i)).sort((a, b) => added[a].at - added[b].at));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

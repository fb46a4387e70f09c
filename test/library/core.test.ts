import { expect, test } from "vitest";
import { firedrill } from "../support/cli.js";
import { CORE } from "../support/core.js";

test("the core scenarios pass against the reference monitoring, in both eras of the protocol", async () => {
  const { code, json } = await firedrill(["run", ...CORE, "--json"]);
  expect(json.scenarios.map(({ name, protocol, status }) => `${name} ${protocol} ${status}`).sort()).toEqual(
    CORE.flatMap((name) => [`${name} 2025-11-25 pass`, `${name} 2026-07-28 pass`]).sort(),
  );
  expect(code).toBe(0);
});

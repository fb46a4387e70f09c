import { expect, test } from "vitest";
import { LEGACY, MODERN, PROTOCOLS } from "../../../src/mcp/protocol/versions.js";
import { disagreements } from "./differential.js";

test.each(PROTOCOLS)(
  "the probe agrees with the official clients and the schema of %s",
  async (protocol) => {
    const { wrong, refused, accepted } = await disagreements(
      protocol,
      [LEGACY, MODERN].includes(protocol) ? Infinity : 400,
    );
    expect(wrong).toEqual([]);
    expect(Math.min(refused, accepted)).toBeGreaterThan(50);
  },
  300_000,
);

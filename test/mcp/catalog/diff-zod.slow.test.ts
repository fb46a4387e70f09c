// A move from zod 3 to zod 4 respells nearly every schema. Both sides are generated here by the real libraries.
import { expect, test } from "vitest";
import { z as z4 } from "zod";
import { z as z3 } from "zod/v3";
import { zodToJsonSchema } from "zod-to-json-schema";
import { diffSide } from "./support.js";

function fields(z) {
  const address = z.object({ street: z.string().describe("Street"), zip: z.string().regex(/^\d{5}$/) });
  const node = z.object({ name: z.string(), children: z.lazy(() => z.array(node)).optional() });
  return {
    query: z.string().min(1).max(200).describe("What to look for"),
    limit: z.number().int().min(1).max(100),
    offset: z.number().int().optional(),
    ratio: z.number().positive().multipleOf(0.25).optional(),
    state: z.enum(["open", "closed", "held"]).nullable(),
    owner: z.string().nullable().optional(),
    mail: z.string().email().optional(),
    id: z.string().uuid().optional(),
    link: z.string().url().optional(),
    since: z.string().datetime().optional(),
    day: z.string().date().optional(),
    branch: z.string().startsWith("refs/").optional(),
    either: z.union([z.string(), z.number()]).optional(),
    mode: z.union([z.literal("fast"), z.literal("safe")]).optional(),
    labels: z.record(z.string(), z.string()).optional(),
    tags: z.array(z.string()).min(1).max(10).optional(),
    point: z.tuple([z.number(), z.number()]).optional(),
    home: address.describe("Home"),
    work: address.describe("Work").nullable(),
    tree: node.optional(),
    action: z.discriminatedUnion("type", [
      z.object({ type: z.literal("move"), to: z.string(), force: z.boolean().optional() }),
      z.object({ type: z.literal("copy"), to: z.string(), times: z.number().int().max(5) }),
    ]),
  };
}

const migrate = (side, edit = {}, target = "draft-2020-12") =>
  diffSide(
    side,
    zodToJsonSchema(z3.object(fields(z3)), { strictUnions: true }),
    z4.toJSONSchema(z4.object({ ...fields(z4), ...edit }), { io: side === "inputSchema" ? "input" : "output", target }),
  );
const breaking = (changes) =>
  changes.filter(({ severity }) => severity === "breaking").map((it) => `${it.kind} ${it.path}`);

test.each(["inputSchema", "outputSchema"])("the move alone breaks no %s", (side) => {
  for (const target of ["draft-2020-12", "draft-7"]) {
    const changes = migrate(side, {}, target);
    expect(breaking(changes)).toEqual([]);
    // zod 4 adds a pattern to each format, and bounds to each integer.
    const doubts = changes.filter(({ severity }) => severity === "review").map(({ path }) => path.split(".").at(-1));
    expect(["offset", "times", "mail", "id", "since", "day", "branch"]).toEqual(expect.arrayContaining(doubts));
  }
});

const z = z4;
const node = z.object({ name: z.string().max(9), children: z.lazy(() => z.array(node)).optional() });
const action = (move, copy) =>
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("move"), to: z.string(), ...move }),
    z.object({ type: z.literal("copy"), to: z.string(), times: z.number().int().max(5), ...copy }),
  ]);
const force = z.boolean().optional();

test.each([
  ["constraint_tightened inputSchema.limit", { limit: z.number().int().min(1).max(99) }],
  ["constraint_tightened inputSchema.offset", { offset: z.number().int().nonnegative().optional() }],
  ["constraint_tightened inputSchema.ratio", { ratio: z.number().positive().multipleOf(0.5).optional() }],
  ["enum_narrowed inputSchema.state", { state: z.enum(["open", "closed"]).nullable() }],
  ["type_changed inputSchema.owner", { owner: z.string().optional() }],
  ["argument_now_required inputSchema.owner", { owner: z.string().nullable() }],
  [
    "constraint_tightened inputSchema.mail",
    {
      mail: z
        .email()
        .regex(/@corp\.test$/)
        .optional(),
    },
  ],
  ["constraint_tightened inputSchema.branch", { branch: z.string().startsWith("refs/heads/").optional() }],
  ["enum_narrowed inputSchema.mode", { mode: z.literal("safe").optional() }],
  ["type_changed inputSchema.labels.*", { labels: z.record(z.string(), z.number()).optional() }],
  ["constraint_tightened inputSchema.tags[]", { tags: z.array(z.string().min(2)).min(1).max(10).optional() }],
  ["type_changed inputSchema.point[1]", { point: z.tuple([z.number(), z.int()]).optional() }],
  ["constraint_tightened inputSchema.tree.name", { tree: node.optional() }],
  ["constraint_tightened inputSchema.action.times", { action: action({ force }, { times: z.int().max(4) }) }],
  ["argument_removed inputSchema.action.force", { action: action({}, {}) }],
  ["argument_removed inputSchema.action.force", { action: action({}, { force }) }],
  ["enum_narrowed inputSchema.action.type", { action: action({ force }, { type: z.literal("clone") }) }],
  [
    "constraint_tightened inputSchema.work.zip",
    { work: z.object({ street: z.string(), zip: z.string().regex(/^[1-9]\d{4}$/) }).nullable() },
  ],
])("the move doesn't hide %s", (change, edit) => {
  expect(breaking(migrate("inputSchema", edit))).toEqual([change]);
});

test.each([
  ["output_enum_widened outputSchema.state", { state: z.enum(["open", "closed", "held", "lost"]).nullable() }],
  ["output_type_changed outputSchema.query", { query: z.string().min(1).max(200).nullable() }],
  ["output_field_now_optional outputSchema.limit", { limit: z.int().min(1).max(100).optional() }],
  ["output_field_added outputSchema.extra", { extra: z.string().optional() }],
])("the move doesn't hide %s", (change, edit) => {
  expect(breaking(migrate("outputSchema", edit))).toEqual([change]);
});

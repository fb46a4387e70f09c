// Holds a family to a way of counting, on stories that no experiment had too.
import { classifyStatus } from "../../../src/mcp/protocol/outcome.js";
import { HEALTH_CHECK } from "../../../src/model/metrics/other-traffic.js";
import { FamilyReader } from "../../../src/model/metrics/reader.js";
import { untriedAmong } from "../../../src/model/metrics/untried.js";
import { asksDependency, CALL_FAILURES, isCall, methodOf } from "./ways.js";

const STORIES = [
  { is: "listing", status: 200 },
  ...["call", "unknown_tool", "unfit_arguments", "cancellation", "hang_up", ...CALL_FAILURES].map((is) => ({
    is,
    tool: "never_called",
    status: 200,
  })),
  ...[401, 404, 429, 500, 503].map((status) => ({ is: "refused", status })),
];

/** What a run records of a story, at every layer. */
function recorded(story, dependencyErrors) {
  const { is, tool = "", status } = story;
  const usual = { ...HEALTH_CHECK, verb: "POST", method: methodOf(story), tool, protocol: "2025-11-25" };
  const isCancelled = is === "cancellation";
  const hasLeft = isCancelled || is === "hang_up";
  const left = { outcome: "timeout", httpStatus: 499, ending: "hang_up", isCancelled };
  const isReturned = dependencyErrors === "returned";
  const atHandler = {
    is_error: { outcome: "tool_error", isReturned: true },
    raised: { outcome: "tool_error" },
    dependency_error: { outcome: "tool_error", isReturned },
    dependency_timeout: { outcome: "dependency_timeout", isReturned },
    unknown_tool: { outcome: "unknown_tool", errorCode: -32602 },
    unfit_arguments: { outcome: "tool_error", errorCode: -32602 },
  };
  const atDependency = {
    dependency_error: { outcome: "transport_error", httpStatus: 503 },
    dependency_timeout: { outcome: "dependency_timeout", httpStatus: 499 },
  };
  const layers = {
    http: [hasLeft ? left : { httpStatus: status, outcome: classifyStatus(status, {}) }],
    handler: hasLeft
      ? [left, { ending: "late", isCancelled }]
      : isCall(story) || is === "listing"
        ? [atHandler[is]]
        : [],
    dependency: asksDependency(story) ? [atDependency[is]] : [],
  };
  return Object.entries(layers).flatMap(([layer, ends]) => ends.map((end) => ({ ...usual, layer, ...end })));
}

const shown = (labels) =>
  JSON.stringify(
    labels &&
      Object.entries(labels)
        .filter(([, value]) => value !== "")
        .sort(),
  );

/** The stories that the family counts wrongly, without saying that they were not tried. */
export function mistakes(family, truth, dependencyErrors, hasToken) {
  const reader = new FamilyReader(family, { server: "", environment: "" });
  const unit = family.measure === "time" ? (family.inMilliseconds ? "ms" : "s") : undefined;
  const wrong = STORIES.filter(({ status }) => hasToken || status !== 401).flatMap((story) => {
    const kinds = recorded(story, dependencyErrors);
    if (untriedAmong(family.untried ?? [], family.source, kinds)) return [];
    const [real, modelled] = [truth.way(story), kinds.map((kind) => reader.labelsOf(kind)).find(Boolean)].map(shown);
    return real === modelled ? [] : `${story.is} ${story.status}: really ${real}, declared ${modelled}`;
  });
  return [...wrong, ...(unit === truth.unit ? [] : [`really in ${truth.unit}, declared in ${unit}`])];
}

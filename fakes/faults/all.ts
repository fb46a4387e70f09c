import { affinityLost } from "./affinity-lost.js";
import { answerFault } from "./answer.js";
import { answersCached } from "./answers-cached.js";
import { answersCrossed } from "./answers-crossed.js";
import { audienceWrong } from "./audience-wrong.js";
import { authorizationServerDown } from "./authorization-server-down.js";
import { backendHidden } from "./backend-hidden.js";
import { backlogGrows } from "./backlog-grows.js";
import { booleanSubschema } from "./boolean-subschema.js";
import { cacheHintsDropped } from "./cache-hints-dropped.js";
import { catalogFlaps } from "./catalog-flaps.js";
import { challengeLost } from "./challenge-lost.js";
import { cursorEmpty } from "./cursor-empty.js";
import { cursorStuck } from "./cursor-stuck.js";
import { danglingRef } from "./dangling-ref.js";
import { dependencyFails } from "./dependency-fails.js";
import { dependencyHangs } from "./dependency-hangs.js";
import { descriptionPoisoned } from "./description-poisoned.js";
import { discoverRefused } from "./discover-refused.js";
import { draft07Dialect } from "./draft-07-dialect.js";
import { errorAsSuccess } from "./error-as-success.js";
import type { Fault } from "./fault.js";
import { firewallBlocks } from "./firewall-blocks.js";
import { gatewayDown } from "./gateway-down.js";
import { getRefused } from "./get-refused.js";
import { hostRefused } from "./host-refused.js";
import { idRetyped } from "./id-retyped.js";
import { invalidOutput } from "./invalid-output.js";
import { issuerWrong } from "./issuer-wrong.js";
import { keysStale } from "./keys-stale.js";
import { notReady } from "./not-ready.js";
import { notUtf8 } from "./not-utf8.js";
import { notificationAnswered } from "./notification-answered.js";
import { nullField } from "./null-field.js";
import { patch } from "./patch.js";
import { pingRefused } from "./ping-refused.js";
import { processExits } from "./process-exits.js";
import { rateLimited } from "./rate-limited.js";
import { rawUnicode } from "./raw-unicode.js";
import { redirected } from "./redirected.js";
import { refreshRefused } from "./refresh-refused.js";
import { resultBloated } from "./result-bloated.js";
import { routingHeadersStripped } from "./routing-headers-stripped.js";
import { schemaRootless } from "./schema-rootless.js";
import { scopeMissing } from "./scope-missing.js";
import { serverError } from "./server-error.js";
import { sessionNot404 } from "./session-not-404.js";
import { sessionsLeak } from "./sessions-leak.js";
import { signInPage } from "./sign-in-page.js";
import { slowHandler } from "./slow-handler.js";
import { slowWithProgress } from "./slow-with-progress.js";
import { stderrFloods } from "./stderr-floods.js";
import { stdoutPolluted } from "./stdout-polluted.js";
import { stdoutUnflushed } from "./stdout-unflushed.js";
import { streamBuffered } from "./stream-buffered.js";
import { streamCut } from "./stream-cut.js";
import { tokenExpired } from "./token-expired.js";
import { toolAdded } from "./tool-added.js";
import { toolDuplicated } from "./tool-duplicated.js";
import { toolErrorFault } from "./tool-error.js";
import { toolRaises } from "./tool-raises.js";
import { toolRemoved } from "./tool-removed.js";
import { toolsReordered } from "./tools-reordered.js";
import { unknownToolInResult } from "./unknown-tool-in-result.js";
import { versionDowngraded } from "./version-downgraded.js";
import { versionEchoed } from "./version-echoed.js";
import { versionRefused } from "./version-refused.js";
import { writeDropped } from "./write-dropped.js";

const ALL = [
  affinityLost,
  answerFault,
  answersCached,
  answersCrossed,
  audienceWrong,
  authorizationServerDown,
  backendHidden,
  backlogGrows,
  booleanSubschema,
  cacheHintsDropped,
  catalogFlaps,
  challengeLost,
  cursorEmpty,
  cursorStuck,
  danglingRef,
  dependencyFails,
  dependencyHangs,
  descriptionPoisoned,
  discoverRefused,
  draft07Dialect,
  errorAsSuccess,
  firewallBlocks,
  gatewayDown,
  getRefused,
  hostRefused,
  idRetyped,
  invalidOutput,
  issuerWrong,
  keysStale,
  notificationAnswered,
  notReady,
  notUtf8,
  nullField,
  patch,
  pingRefused,
  processExits,
  rateLimited,
  rawUnicode,
  redirected,
  refreshRefused,
  resultBloated,
  routingHeadersStripped,
  schemaRootless,
  scopeMissing,
  serverError,
  sessionNot404,
  sessionsLeak,
  signInPage,
  slowHandler,
  slowWithProgress,
  stderrFloods,
  stdoutPolluted,
  stdoutUnflushed,
  streamBuffered,
  streamCut,
  tokenExpired,
  toolAdded,
  toolDuplicated,
  toolErrorFault,
  toolRaises,
  toolRemoved,
  toolsReordered,
  unknownToolInResult,
  versionDowngraded,
  versionEchoed,
  versionRefused,
  writeDropped,
];

export type ShippedFault = (typeof ALL)[number];

export const FAULTS: ReadonlyMap<string, Fault> = new Map(ALL.map((fault) => [fault.name, fault]));

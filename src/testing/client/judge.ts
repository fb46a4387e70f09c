// A team's client in one trial, against what a sound client makes of the same one.
import { MINUTE } from "../../base/duration.js";
import { EPOCH } from "../../check/run/calendar.js";
import { VERDICTS, type Verdict } from "../../mcp/catalog/verdict.js";
import { audit } from "../../mcp/convergence/audit.js";
import { PROTOCOLS, type Protocol } from "../../mcp/protocol/versions.js";
import { recordShared } from "../recorder.js";
import type { ClientResult } from "./result.js";
import { hasRead, type Look } from "./tap.js";
import { judgedSpan, type Observer, type Trial, type Unspoken } from "./trial.js";
import { learnTidying, untidy } from "./untidy.js";

/** The policy that a client is seen to have if it lists each time that it is asked. */
const ON_EVERY_USE = MINUTE;
const SOUND_AGENT = { sdk: "v2", pages: "all", listen: true, reconnect: true } as const;

export interface Subject {
  name: string;
  observer: Observer;
  /** Its refresh policy, with the slack that a listing needs on the observer's clock. */
  maxAgeMs: number | null;
  /** The sound client's, in the scenario's own time. */
  soundMaxAge: number | undefined;
}

export async function judgeClient(trial: Trial, subject: Subject): Promise<ClientResult> {
  const looks = await subject.observer.watch(trial);
  if (!Array.isArray(looks)) return unspokenResult(trial, subject, looks);
  const tidying = await learnTidying(looks, trial, subject.observer);
  const judged = looks.filter(({ stage }) => stage === "judged");
  const listsOnUse = judged.every(({ hasListed }) => hasListed);
  const maxAgeMs = subject.maxAgeMs ?? (listsOnUse ? ON_EVERY_USE : null);

  const auditOf = (look: Look) => {
    const { clientDigest, differences, unseen } = untidy(look, tidying);
    const isFaithful = clientDigest === look.evidence.discoveredDigest;
    const isBlind = isFaithful && unseen.length > 0;
    const evidence = { ...look.evidence, clientDigest: isBlind ? null : clientDigest, maxAgeMs };
    return { ...audit(evidence), evidence, differences: [...differences, ...unseen], isFaithful, isBlind };
  };
  const audited = judged.map(auditOf);
  const reminded = looks
    .filter((look) => look.stage === "reminded" && hasRead(look))
    .map((look) => ({ ...auditOf(look), reason: REMINDED }));
  const lapses = [...audited, ...reminded].filter(({ isFaithful }) => !isFaithful);
  const { isFaithful, isBlind, ...worst } = worstOf([...lapses, ...audited]);
  const result = {
    client: subject.name,
    name: trial.name,
    protocol: trial.protocol,
    status: "unknown" as const,
    ...worst,
    tidying: tidying.habits(),
    unspoken: [],
  };
  const protocol = PROTOCOLS.find((one) => one === worst.evidence.protocolVersion);
  if (!protocol || !worst.evidence.discoveryStartedAt) return { ...result, ...UNLISTED, differences: [] };

  const soundMaxAge = subject.soundMaxAge ?? (listsOnUse ? ON_EVERY_USE : undefined);
  const soundVerdict = await soundVerdictOf(trial, protocol, soundMaxAge);
  const compared = { ...result, protocol, soundVerdict };
  // Where the server leaves every client stale, it is still the client's own fault to lose what it did discover.
  if (lapses.length > 0) {
    const first = looks.findLast(({ stage }) => stage === "new");
    const losesAtOnce = first && untidy(first, tidying).clientDigest !== first.evidence.discoveredDigest;
    const next = losesAtOnce ? OFFER_OR_STATE : KEEP_ALL;
    return { ...compared, status: "fail", ...(!isFaithful && worst.verdict === "stale" && { next }) };
  }
  if (isBlind && worst.verdict === "unverifiable") return { ...compared, ...UNSHOWN };
  if (isWorse(worst.verdict, soundVerdict)) return { ...compared, status: "fail" };
  return looks.some(({ isMoot }) => isMoot) ? { ...compared, ...MOOT } : { ...compared, status: "pass" };
}

const UNLISTED = {
  reason: "The client never asked the fake server for its tools.",
  next: "Have the client connect to the URL that it is given.",
};

const UNSHOWN = {
  reason:
    "The server changed a field that the client leaves out of every tool, so the check cannot tell whether the client has the change.",
  next: "Include that field in each tool that the client reports. If the client has no use for it, leave this scenario out.",
};

const REMINDED = "Once the change was signalled, the client listed again, but offers other tools than it discovered.";

const MOOT = {
  verdict: "unverifiable",
  reason:
    "The client withholds everything that this scenario changes, so the check cannot tell whether a change would reach its model.",
  next: "For the check, have the client offer the tool or argument that changes.",
} as const;

const OFFER_OR_STATE =
  "Even a newly started client offers other tools than it has just listed. If it leaves out a tool or an argument on purpose, name just those in `withholds` or `--withholds`.";

/** Listing again would not help a client that has listed already. */
const KEEP_ALL =
  "Offer every tool that was listed, with its arguments and its changes, and none from an earlier listing.";

function unspokenResult({ name, protocol }: Trial, subject: Subject, { complaint }: Unspoken): ClientResult {
  return {
    client: subject.name,
    name,
    protocol,
    status: "unknown",
    verdict: "unverifiable",
    reason: `It doesn't speak ${protocol}.${complaint && ` ${complaint}`}`,
    next: "Add that version to the client, or use a scenario whose `protocols` has a version that the client speaks.",
    differences: [],
    tidying: [],
    unspoken: [protocol],
    evidence: { protocolVersion: protocol, listChanged: false, observedAt: new Date(EPOCH).toISOString() },
  };
}

async function soundVerdictOf(trial: Trial, protocol: Protocol, maxAge: number | undefined): Promise<Verdict> {
  const { world } = trial.setup;
  const { from, end } = judgedSpan(trial, maxAge);
  const sound = { ...world.agents[0]!, ...SOUND_AGENT, refresh: maxAge ?? ("on-signal" as const) };
  const { events } = await recordShared({
    ...trial.setup,
    duration: end,
    world: { ...world, protocol, agents: [sound], rate: 0 },
  });
  return worstOf(events.filter((event) => event.type === "audit").filter(({ at }) => at >= from && at <= end)).verdict;
}

function isWorse(verdict: Verdict, other: Verdict): boolean {
  return VERDICTS.indexOf(verdict) > VERDICTS.indexOf(other);
}

function worstOf<T extends { verdict: Verdict }>(all: T[]): T {
  return all.reduce((worst, one) => (isWorse(one.verdict, worst.verdict) ? one : worst));
}

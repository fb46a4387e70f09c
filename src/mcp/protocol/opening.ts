// Finds out which era a server belongs to, and opens in the way of that era.
import { ERROR } from "./errors.js";
import { type Done, failedResponse, type Response, withHead } from "./response.js";
import { resultShapes } from "./result-shapes.js";
import { describeShapeProblem } from "./shape.js";
import { isModern, LEGACY, META, MODERN, PROTOCOLS, type Protocol } from "./versions.js";
import { type Clock, isObject, type JsonObject } from "./wire.js";

export interface ServerDescription {
  /** A stateless server need not say who it is. */
  info: { name?: string; version?: string } | undefined;
  capabilities: JsonObject;
  instructions: string | undefined;
}

/** What an opening needs of the client, and fills in. */
interface OpeningClient {
  options: { clock: Clock; info: object; timeout: number; protocol?: Protocol; fallback?: boolean };
  protocol: string | null;
  server: ServerDescription | undefined;
  stdio: { exits: number };
  request(method: string, params: JsonObject | undefined, done: Done, options: { timeout: number }): void;
  notify(method: string, params: JsonObject | undefined, done: Done, timeout: number): void;
  useEventStream(timeout: number, done: Done): void;
  disconnect(): void;
}

export function open(client: OpeningClient, done: Done): void {
  new Opening(client, done).start();
}

class Opening {
  private readonly deadline: number;
  private readonly mayFallBack: boolean;

  constructor(
    private readonly client: OpeningClient,
    private readonly done: Done,
  ) {
    const { clock, timeout, protocol, fallback } = client.options;
    this.deadline = clock.now() + timeout;
    this.mayFallBack = fallback ?? protocol === undefined;
  }

  start(): void {
    const { protocol = MODERN } = this.client.options;
    if (isModern(protocol)) this.discover(protocol, this.mayFallBack);
    else this.initialize(protocol, (refusal) => this.tryOtherWays(protocol, refusal));
  }

  private discover(protocol: Protocol, mayFallBack: boolean): void {
    const { client } = this;
    client.protocol = protocol;
    const exitsBefore = client.stdio.exits;
    const answered: Done = (response) => {
      const { result, error } = response;
      const versions = result?.supportedVersions;
      if (result && Array.isArray(versions) && versions.includes(protocol)) {
        return this.finish(
          "server/discover",
          this.learn(response, isObject(result._meta) && result._meta[META.serverInfo]),
        );
      }
      const refusal = result ? unsupported(response, `the server does not support ${protocol}`) : response;
      const older = newestLegacyOf(versions ?? supportedIn(response));
      const isModernOnly = error?.code === ERROR.unsupportedVersion && !older;
      if (!mayFallBack || isModernOnly || !suggestsLegacy(refusal)) return this.finish("server/discover", refusal);
      // Some servers of the handshake era quit on a first message that they don't know, which is no fault of theirs.
      if (response.flaw === "process_exited") client.disconnect();
      client.stdio.exits = exitsBefore;
      this.initialize(older ?? LEGACY, (second) => {
        const isModernAfterAll = second.error?.code === ERROR.unsupportedVersion;
        if (isModernAfterAll && refusal.outcome === "timeout") this.discover(protocol, false);
        else if (isModernAfterAll) this.finish("server/discover", refusal);
        else this.tryOtherWays(LEGACY, second);
      });
    };
    // Silence means a server of the handshake era, so time must be left for the handshake.
    client.request("server/discover", undefined, answered, { timeout: this.timeLeft() / (mayFallBack ? 2 : 1) });
  }

  private initialize(protocolVersion: Protocol, refused: Done = (refusal) => this.finish("initialize", refusal)): void {
    const { client } = this;
    client.protocol = null;
    const answered: Done = (response) => {
      const { result } = response;
      if (!result) return refused(response);
      const agreed = newestLegacyOf([result.protocolVersion]);
      if (!agreed || (agreed !== protocolVersion && !this.mayFallBack)) {
        const detail = `the server answered ${protocolVersion} with ${agreed ?? "an unknown version"}`;
        return this.finish("initialize", unsupported(response, detail));
      }
      client.protocol = agreed;
      const opened = this.learn(response, result.serverInfo);
      if (opened.outcome !== "ok") return this.finish("initialize", opened);
      const method = "notifications/initialized";
      client.notify(
        method,
        undefined,
        (sent) => this.finish(method, sent.outcome === "ok" ? opened : sent),
        this.timeLeft(),
      );
    };
    const params = { protocolVersion, capabilities: {}, clientInfo: client.options.info };
    client.request("initialize", params, answered, { timeout: this.timeLeft() });
  }

  /** After a refused `initialize`: a version that the refusal names, or the transport of 2024-11-05. */
  private tryOtherWays(protocol: Protocol, refusal: Response): void {
    const named = newestLegacyOf(supportedIn(refusal));
    if (named && named !== protocol && this.mayFallBack) return this.initialize(named);
    const mayBeOldSse = refusal.status === 404 || refusal.status === 405 || (refusal.status === 400 && !refusal.error);
    if (!mayBeOldSse) return this.finish("initialize", refusal);
    this.client.useEventStream(this.timeLeft() / 2, (stream) => {
      if (stream.outcome === "ok") return this.initialize(protocol);
      const saysMore = stream.outcome === "auth_invalid_token" || (stream.flaw === "redirected" && stream.status === 0);
      this.finish("initialize", saysMore ? stream : refusal);
    });
  }

  private learn(response: Response, info: unknown): Response {
    const problem = resultShapes(this.client.protocol!).opening(response.result);
    if (problem) return withHead(failedResponse("invalid_result", describeShapeProblem(problem)), response);
    const { capabilities, instructions } = response.result as Omit<ServerDescription, "info">;
    const { name, version } = isObject(info) ? info : ({} as JsonObject);
    const isNamed = typeof name === "string" && typeof version === "string";
    this.client.server = { info: isNamed ? { name, version } : undefined, capabilities, instructions };
    return response;
  }

  private finish(method: string, response: Response): void {
    this.done(response.outcome === "ok" ? response : { ...response, detail: `${method}: ${response.detail}` });
  }

  private timeLeft(): number {
    return Math.max(0, this.deadline - this.client.options.clock.now());
  }
}

/** Falling back after anything else, such as a 401, a 429 or lost headers, would hide a fault behind a downgrade. */
function suggestsLegacy({ outcome, status, flaw, error }: Response): boolean {
  if (flaw === "headers_rejected" || flaw === "id_mismatch" || error?.code === ERROR.missingCapability) return false;
  if (outcome === "timeout") return status === 0;
  return outcome === "protocol_error" || flaw === "process_exited" || status === 500 || status === 501;
}

function unsupported(response: Response, detail: string): Response {
  return withHead(failedResponse("protocol_error", detail, "version_unsupported"), response);
}

function supportedIn({ error }: Response): unknown {
  return isObject(error?.data) ? error.data.supported : undefined;
}

function newestLegacyOf(versions: unknown): Protocol | undefined {
  return Array.isArray(versions)
    ? PROTOCOLS.findLast((known) => !isModern(known) && versions.includes(known))
    : undefined;
}

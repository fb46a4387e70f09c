import { MINUTE, SECOND } from "../../base/duration.js";
import { type Fetch, fetchOver } from "../../mcp/protocol/fetch.js";
import type { Cancel, Clock, Headers, Request, Send } from "../../mcp/protocol/wire.js";
import type { OAuthClient, Provider, Sdk } from "./sdk.js";
import { UserProvider } from "./user-provider.js";

/** A new token that is refused too is not worth replacing at once. */
const RENEW_AT_MOST_EVERY = 30 * SECOND;
/** How long it takes a person to notice that they must sign in again. */
const SIGN_IN_AFTER = 3 * MINUTE;

export interface CredentialsOptions {
  sdk: Sdk;
  /** Without one, the agent registers itself and acts for a user. */
  client: OAuthClient | undefined;
  serverUrl: string;
  send: Send;
  clock: Clock;
}

/** One agent's OAuth tokens, which its SDK gets and refreshes. */
export class Credentials {
  readonly provider: Provider;
  /** Settles once the first tokens have come, or could not be had. */
  readonly ready: Promise<void>;
  #renewal: Promise<void> | undefined;
  #renewedAt = -Infinity;
  #lastRefresh: { form: string; response: Promise<Response> } | undefined;

  constructor(private readonly options: CredentialsOptions) {
    const { sdk, client, clock } = options;
    const askUser = (): void => void clock.after(SIGN_IN_AFTER, () => void this.#signIn());
    this.provider = client ? sdk.clientCredentialsProvider(client) : new UserProvider(askUser);
    this.ready = this.#renew(() => this.#signIn());
  }

  /** A refresh token works once, so two requests that meet its expiry together must share one refresh. */
  sharingRefreshes(fetch: Fetch): Fetch {
    return async (url, init) => {
      const isRefresh = init?.body instanceof URLSearchParams && init.body.has("refresh_token");
      if (!isRefresh) return fetch(url, init);
      const form = String(init.body);
      if (this.#lastRefresh?.form !== form) this.#lastRefresh = { form, response: fetch(url, init) };
      const response = await this.#lastRefresh.response;
      if (!response.ok) this.#lastRefresh = undefined;
      return response.clone();
    };
  }

  /** For the agent's load. Like the SDKs, it answers a 401 with one renewal and one more try. */
  authorized(send: Send): Send {
    return (request, respond) => {
      let cancel: Cancel;
      const attempt = (mayRetry: boolean): void => {
        const token = this.#token();
        let hasMovedOn = false;
        const abandon = send(withBearer(request, token), (answer) => {
          const isRefused = mayRetry && "status" in answer && answer.status === 401;
          const isRenewable = this.options.clock.now() - this.#renewedAt >= RENEW_AT_MOST_EVERY;
          if (!isRefused || (token === this.#token() && !this.#renewal && !isRenewable)) return respond(answer);
          if (token === this.#token() && !this.#renewal) void this.#renew();
          hasMovedOn = true;
          afterRenewal(() => (token === this.#token() ? respond(answer) : attempt(false)));
        });
        if (!hasMovedOn) cancel = abandon;
      };
      const afterRenewal = (action: () => void): void => {
        let isWanted = true;
        cancel = () => {
          isWanted = false;
        };
        if (this.#renewal) void this.#renewal.then(() => isWanted && action());
        else action();
      };
      afterRenewal(() => attempt(true));
      return () => cancel();
    };
  }

  #token(): string | undefined {
    return this.provider.tokens()?.access_token;
  }

  /** It starts on the clock, which then waits for its promises. */
  #renew(andThen?: () => Promise<void>): Promise<void> {
    const { clock } = this.options;
    this.#renewedAt = clock.now();
    this.#renewal = new Promise<void>((resolve) => clock.after(0, resolve))
      .then(() => this.#auth())
      .then(andThen)
      .then(() => {
        this.#renewal = undefined;
      });
    return this.#renewal;
  }

  /** A person follows the link that the SDK last made. If that leads nowhere, it will make another. */
  async #signIn(): Promise<void> {
    const { provider } = this;
    if (!(provider instanceof UserProvider) || !provider.link) return;
    [provider.followed, provider.link] = [provider.link, undefined];
    const page = await fetchOver(this.options.send)(provider.followed.url).catch(() => undefined);
    const back = new URLSearchParams(page?.headers.get("location")?.replace(/^[^?]*/, ""));
    if (back.has("code")) await this.#auth({ authorizationCode: back.get("code")!, iss: back.get("iss")! });
  }

  /** A failure shows in the requests that then have no good token. */
  async #auth(callback?: { authorizationCode: string; iss: string }): Promise<void> {
    const { sdk, serverUrl, send } = this.options;
    const fetchFn = this.sharingRefreshes(fetchOver(send));
    await sdk.auth(this.provider, { serverUrl, fetchFn, ...callback }).catch(() => {});
  }
}

/** A client sends the same few sets of headers again and again. */
const lastSigned = new WeakMap<Headers, { token: string; headers: Headers }>();

export function withBearer(request: Request, token: string | undefined): Request {
  if (token === undefined) return request;
  let signed = lastSigned.get(request.headers);
  if (signed?.token !== token) {
    signed = { token, headers: Object.assign({}, request.headers, { authorization: `Bearer ${token}` }) };
    lastSigned.set(request.headers, signed);
  }
  return {
    verb: request.verb,
    url: request.url,
    headers: signed.headers,
    message: request.message,
    body: request.body,
  };
}

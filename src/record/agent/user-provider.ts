import type { OAuthClientProvider } from "@modelcontextprotocol/sdk/client/auth.js";

type Saved<Method extends keyof OAuthClientProvider> = Parameters<
  Extract<OAuthClientProvider[Method], (...args: never[]) => unknown>
>[0];

/** A link that a person must follow, and the proof that goes with the code that it leads to. */
export interface SignInLink {
  url: string;
  verifier: string;
}

/** The store that an SDK leaves to its host, for a client that acts for a user. The SDK does all the talking. */
export class UserProvider implements OAuthClientProvider {
  /** Never fetched: the host reads the code off the redirect. */
  readonly redirectUrl = "http://127.0.0.1/callback";
  readonly clientMetadata = { redirect_uris: [this.redirectUrl], token_endpoint_auth_method: "none" };
  /** The v2 SDK would print each refused refresh, which a scenario causes on purpose. */
  readonly sdkLogger = { debug(): void {}, warn(): void {} };
  /** The last that the SDK made, until a person has dealt with it. */
  link: SignInLink | undefined;
  followed: SignInLink | undefined;
  #client: Saved<"saveClientInformation"> | undefined;
  #tokens: Saved<"saveTokens"> | undefined;
  #discovery: Saved<"saveDiscoveryState"> | undefined;
  #verifier = "";

  constructor(private readonly askUser: () => void) {}

  clientInformation(): Saved<"saveClientInformation"> | undefined {
    return this.#client;
  }

  saveClientInformation(client: Saved<"saveClientInformation">): void {
    this.#client = client;
  }

  tokens(): Saved<"saveTokens"> | undefined {
    return this.#tokens;
  }

  saveTokens(tokens: Saved<"saveTokens">): void {
    this.#tokens = tokens;
  }

  discoveryState(): Saved<"saveDiscoveryState"> | undefined {
    return this.#discovery;
  }

  saveDiscoveryState(discovery: Saved<"saveDiscoveryState">): void {
    this.#discovery = discovery;
  }

  invalidateCredentials(scope: string): void {
    if (scope === "all" || scope === "tokens") this.#tokens = undefined;
    if (scope === "all" || scope === "client") this.#client = undefined;
  }

  saveCodeVerifier(verifier: string): void {
    this.#verifier = verifier;
  }

  codeVerifier(): string {
    return this.followed!.verifier;
  }

  redirectToAuthorization(url: URL): void {
    if (!this.link) this.askUser();
    this.link = { url: url.href, verifier: this.#verifier };
  }
}

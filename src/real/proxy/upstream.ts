import * as http from "node:http";
import * as https from "node:https";
import { isIP } from "node:net";

/** Room for the largest tokens. The upstream applies its own limit. */
export const MAX_HEADER_BYTES = 256 * 1024;
/** Below any common server's own, so that we never send on a connection that it is closing. */
const IDLE_MS = 1500;

const HOP_BY_HOP = new Set(["connection", "keep-alive", "proxy-connection", "te", "upgrade", "expect"]);
const LOOPBACK_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)$/i;

/** Raw headers, in their order and spelling, without those that are about one connection or are named in `also`. */
export function endToEnd(raw: string[], ...also: string[]): string[] {
  const kept: string[] = [];
  for (let i = 0; i < raw.length; i += 2) {
    const name = raw[i]!.toLowerCase();
    if (!HOP_BY_HOP.has(name) && !also.includes(name)) kept.push(raw[i]!, raw[i + 1]!);
  }
  return kept;
}

/** The one server that a proxy passes requests to, whatever they name. */
export class Upstream {
  readonly #client: typeof http | typeof https;
  readonly #options: https.RequestOptions & { agent: http.Agent };

  constructor(
    readonly url: URL,
    private readonly rewritesHost: boolean,
  ) {
    const hostname = url.hostname.replace(/^\[|\]$/g, "");
    this.#client = url.protocol === "https:" ? https : http;
    this.#options = {
      hostname,
      port: url.port,
      servername: isIP(hostname) ? "" : hostname,
      agent: new this.#client.Agent({ keepAlive: true, timeout: IDLE_MS, noDelay: true }),
      maxHeaderSize: MAX_HEADER_BYTES,
    };
  }

  /** `headers` is raw, and is changed. */
  request(incoming: http.IncomingMessage, headers: string[]): http.ClientRequest {
    const at = headers.findIndex((text, i) => i % 2 === 0 && text.length === 4 && text.toLowerCase() === "host");
    // Any other Host goes on as it came, or the proxy would defeat the server's guard against DNS rebinding.
    const namesProxy = at >= 0 && Number(LOOPBACK_HOST.exec(headers[at + 1]!)?.[1]) === incoming.socket.localPort;
    if (at < 0) headers.push("Host", this.url.host);
    else if (namesProxy || this.rewritesHost) headers[at + 1] = this.url.host;
    return this.#client.request({ ...this.#options, method: incoming.method, path: incoming.url, headers } as never);
  }

  close(): void {
    this.#options.agent.destroy();
  }
}

import { Client, StreamableHTTPClientTransport, type Tool } from "@modelcontextprotocol/client";

const REFRESH_EVERY = 5 * 60_000;
const CALL_TIMEOUT = 10_000;

/** The tools that an assistant offers its model. It follows change signals, and polls in case one is lost. */
export class Toolbox {
  tools: Tool[] = [];
  #timer: NodeJS.Timeout | undefined;
  readonly #client = new Client(
    { name: "support-assistant", version: "1.0.0" },
    {
      versionNegotiation: { mode: "auto" },
      listChanged: { tools: { autoRefresh: false, onChanged: () => void this.#refresh() } },
    },
  );

  async connect(url: string): Promise<void> {
    await this.#client.connect(new StreamableHTTPClientTransport(new URL(url)));
    await this.#refresh();
    this.#timer = setInterval(() => void this.#refresh(), REFRESH_EVERY);
  }

  /** What the model is told. A failure is never passed off as an answer. */
  async call(name: string, input: Record<string, unknown>): Promise<string> {
    try {
      const { content, isError } = await this.#client.callTool({ name, arguments: input }, { timeout: CALL_TIMEOUT });
      if (!isError) return content.map((block) => (block.type === "text" ? block.text : "")).join("");
    } catch {
      // Whatever the cause, the model can only say that the tool is down.
    }
    return `${name} is unavailable`;
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#client.close();
  }

  /** After a failure, the old tools serve until the next try. */
  async #refresh(): Promise<void> {
    const listing = await this.#client.listTools(undefined, { cacheMode: "refresh" }).catch(() => undefined);
    this.tools = listing?.tools ?? this.tools;
  }
}

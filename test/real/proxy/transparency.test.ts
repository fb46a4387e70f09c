import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { defineShippedFault } from "../../../fakes/faults/fault.js";
import { Chaos } from "../../../src/real/proxy/chaos.js";
import { proxyStdio } from "../../../src/real/proxy/stdio-proxy.js";
import { listening, proxied, refusingPort, streaming, until } from "../drill/support.js";

const CALL = '{ "jsonrpc":"2.0", "id":12345678901234567890, "method":"tools/call", "params":{"name":"echo"} }';
const SSE = { "content-type": "text/event-stream" };
const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");

/** It has the proxy read every exchange, and alters none. */
const onlooker = defineShippedFault({
  name: "onlooker",
  layer: "http",
  about: "",
  arm: () => () => ({ result: (same) => same }),
});

function send(url, options = {}, body = CALL) {
  const outgoing = request(url, { method: "POST", ...options }).on("error", () => {});
  return Object.assign(
    once(outgoing.end(body), "response").then(([reply]) => reply),
    { outgoing },
  );
}

const withoutConnection = (raw) => raw.filter((_, i) => !/^(connection|keep-alive)$/i.test(raw[i - (i % 2)]));

describe.each([
  ["no fault on", false],
  ["a fault on that alters nothing", true],
])("with %s", (_, isOn) => {
  async function before(handler, options) {
    const direct = `${await listening(handler)}/mcp`;
    const proxy = await proxied(direct, {}, options);
    if (isOn) proxy.inject(onlooker);
    return { direct, url: proxy.url };
  }

  test.each([
    ["JSON that no parser would give back", "application/json", '{"id":1e0,  "result":{"n":1.10,"s":"\\u00e9"}}\n'],
    [
      "events with CRLF and bad UTF-8",
      SSE["content-type"],
      Buffer.from(': \xff\r\n\r\nid: 7\r\ndata:{"id":1,\r\ndata: "result":{}}\r\n\r\nrest', "latin1"),
    ],
    ["gzip", "application/json", gzipSync("{}"), "Content-Encoding", "gzip"],
    ["more than the limit of a message", "application/json", randomBytes(17 * 2 ** 20)],
  ])("bytes and headers pass unchanged: %s", async (_, type, body, ...more) => {
    const received = [];
    const { direct, url } = await before(async (incoming, outgoing) => {
      received.push([incoming.url, withoutConnection(incoming.rawHeaders), digest(await buffer(incoming))]);
      outgoing.sendDate = false;
      outgoing.writeHead(207, "Odd Words", ["Content-TYPE", type, "Set-Cookie", "a=1", "set-cookie", "b=2", ...more]);
      outgoing.end(body);
    });
    const replies = [];
    for (const target of [direct, url]) {
      const headers = { "X-Mixed-CASE": ["1", "2"], Authorization: `Bearer ${"t".repeat(9000)}` };
      const reply = await send(`${target}?q=%2f..&q`, { headers }, body.length > 1000 ? body : CALL);
      replies.push([
        reply.statusCode,
        reply.statusMessage,
        withoutConnection(reply.rawHeaders),
        digest(await buffer(reply)),
      ]);
    }
    expect(received[1]).toEqual(received[0]);
    expect(replies[1]).toEqual(replies[0]);
    expect(replies[0][3]).toBe(digest(body));
  });

  test("the head and each event arrive before the next is written", async () => {
    const streams = [];
    const { url } = await before(streaming(streams));
    const reply = (await send(url)).setEncoding("utf8");
    for (const event of [
      ": keep-alive\n\n",
      'data: {"method":"notifications/progress"}\n\n',
      'data: {"id":1,"result":{}}\n\n',
      "tail",
    ]) {
      streams[0].write(event);
      expect(await once(reply, "data")).toEqual([event]);
    }
  });

  test.each(["before", "after"])("a client that leaves %s the head ends the upstream's request", async (when) => {
    let stream = null;
    const { url } = await before((_, outgoing) => {
      stream = outgoing;
      if (when === "after") outgoing.writeHead(200, SSE).flushHeaders();
    });
    const sent = send(url);
    if (when === "after") await sent;
    else await Promise.race([until(() => stream), sent]);
    sent.outgoing.destroy();
    await once(stream, "close");
    expect(stream.writableEnded).toBe(false);
  });

  test.each([SSE["content-type"], "application/json"])("%s that breaks off does so for the client", async (type) => {
    const { url } = await before((_, outgoing) =>
      outgoing.writeHead(200, { "content-type": type }).write("data: half", () => outgoing.destroy()),
    );
    let text = "";
    const reply = (await send(url)).on("data", (chunk) => {
      text += chunk;
    });
    await expect(once(reply, "end")).rejects.toThrow("aborted");
    expect(text).toBe("data: half");
  });

  test("a client that doesn't read holds the upstream back", async () => {
    const [event, count] = [`data: {"method":"m","params":{"text":"${"x".repeat(2 ** 16)}"}}\n\n`, 800];
    let written = 0;
    const { url } = await before(async (_, outgoing) => {
      for (outgoing.writeHead(200, SSE); written < count; written++)
        if (!outgoing.write(event)) await once(outgoing, "drain");
      outgoing.end();
    });
    const reply = await send(url);
    for (let last = -1; last !== written; await sleep(200)) last = written;
    expect(written).toBeLessThan(count / 2);
    expect((await buffer(reply)).length).toBe(count * event.length);
  });

  test("a foreign Host stays, so that the server's guard against DNS rebinding still works", async () => {
    const answer = (incoming, outgoing) => outgoing.end(incoming.headers.host);
    const hostAt = async (url) => `${await buffer(await send(url, { headers: { host: "rebound.example" } }))}`;
    expect(await hostAt((await before(answer)).url)).toBe("rebound.example");
    const rewriting = await before(answer, { rewriteHost: true });
    expect(await hostAt(rewriting.url)).toBe(new URL(rewriting.direct).host);
  });

  test("a request that names another server still goes only to the upstream", async () => {
    const other = await listening((_, outgoing) => outgoing.end("other"));
    const { url } = await before((_, outgoing) => outgoing.end("upstream"));
    expect(`${await buffer(await send(url, { path: `${other}/mcp` }))}`).toBe("upstream");
  });
});

test("an upstream that refuses the connection is a 502", async () => {
  const { url } = await proxied(`http://127.0.0.1:${await refusingPort()}/mcp`);
  expect((await send(url)).statusCode).toBe(502);
});

test("stdio passes every byte, both ways", async () => {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const bytes = Buffer.concat([
    Buffer.from(`${CALL}\r\n\nnot JSON\n`),
    randomBytes(2 ** 20),
    Buffer.from("no newline"),
  ]);
  const echoed = buffer(output);
  input.end(bytes);
  await proxyStdio([process.execPath, "-e", "process.stdin.pipe(process.stdout)"], new Chaos(() => {}), input, output);
  output.end();
  expect(digest(await echoed)).toBe(digest(bytes));
});

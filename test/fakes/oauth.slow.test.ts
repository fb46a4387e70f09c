import { createHash } from "node:crypto";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as v2 from "@modelcontextprotocol/client";
import { ClientCredentialsProvider } from "@modelcontextprotocol/sdk/client/auth-extensions.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { createRemoteJWKSet, generateKeyPair, jwtVerify, SignJWT } from "jose";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createHttpServer } from "../../fakes/http-server.js";
import { realClock } from "../../src/mcp/protocol/real/clock.js";
import { startLiveFake } from "../../src/real/live-fake.js";
import { listenOnLoopback } from "../../src/real/stack/loopback.js";
import { folderWith } from "../support/cli.js";
import { eventsOf, recorded, rowsOf, runsOf } from "../support/record.js";
import { served } from "../support/serve.js";

const KNOWN = { client_id: "firedrill", client_secret: "not-a-secret" };
const REDIRECT = "http://127.0.0.1/callback";
const VERIFIER = "v".repeat(43);

/** A fake with OAuth on a loopback port, and the requests that the tests make of it. */
async function start() {
  const fake = startLiveFake(runsOf("{ credentials: oauth, expect: [quiet] }")[0].setup);
  const { url: origin, close } = await listenOnLoopback(createHttpServer(fake.send));
  onTestFinished(close);
  const resource = `${origin}/mcp`;
  const post = async (path, body) => (await fetch(origin + path, { method: "POST", body })).json();
  const token = (form) => post("/auth/token", new URLSearchParams(form));
  const register = async () => (await post("/auth/register", JSON.stringify({ redirect_uris: [REDIRECT] }))).client_id;
  const authorize = (query) => {
    const code_challenge = createHash("sha256").update(VERIFIER).digest("base64url");
    const all = {
      response_type: "code",
      redirect_uri: REDIRECT,
      code_challenge,
      code_challenge_method: "S256",
      resource,
    };
    return fetch(`${origin}/auth/authorize?${new URLSearchParams({ ...all, ...query })}`, { redirect: "manual" });
  };
  return {
    ...{ fake, origin, resource, token, register, authorize },
    ownToken: async (form = {}) =>
      (await token({ ...KNOWN, grant_type: "client_credentials", resource, ...form })).access_token,
    redirectedWith: async (query) =>
      Object.fromEntries(new URL((await authorize(query)).headers.get("location")).searchParams),
    /** A GET without a session that gets past the guard is a 405. */
    async verdictOn(bearer) {
      const { status, headers } = await fetch(resource, { headers: { authorization: `Bearer ${bearer}` } });
      return status === 405 ? "accepted" : `${status} ${headers.get("www-authenticate")}`;
    },
  };
}

test("each SDK finds the authorization server and gets in, under serve", async () => {
  const url = new URL(await served(join(folderWith({ "s.yaml": "credentials: oauth\nexpect: [quiet]" }), "s.yaml")));
  const known = { clientId: KNOWN.client_id, clientSecret: KNOWN.client_secret, expectedIssuer: `${url.origin}/auth` };
  for (const sdk of [{ Client, ClientCredentialsProvider, StreamableHTTPClientTransport }, v2]) {
    const client = new sdk.Client({ name: "test", version: "1" });
    await client.connect(
      new sdk.StreamableHTTPClientTransport(url, { authProvider: new sdk.ClientCredentialsProvider(known) }),
    );
    expect((await client.listTools()).tools).toHaveLength(5);
    await client.close();
  }
});

test("tokens verify against the published keys, before and after a rotation", async () => {
  const { fake, origin, resource, ownToken, verdictOn } = await start();
  const before = await ownToken();
  expect(await verdictOn(before)).toBe("accepted");
  fake.site.authorizationServer.rotateKeys();
  const keys = createRemoteJWKSet(new URL(`${origin}/auth/jwks`));
  for (const [token, kid] of [
    [before, "key-1"],
    [await ownToken(), "key-2"],
  ]) {
    const { payload, protectedHeader } = await jwtVerify(token, keys, {
      issuer: `${origin}/auth`,
      audience: resource,
      typ: "at+jwt",
    });
    expect([protectedHeader.kid, payload.exp - payload.iat, payload.scope]).toEqual([kid, 300, "mcp"]);
    expect(await verdictOn(token)).toBe("accepted");
  }
});

test("the server says what is wrong with a token", async () => {
  const { origin, resource, ownToken, verdictOn } = await start();
  const good = await ownToken();
  const ofAnotherKey = await new SignJWT({ iss: `${origin}/auth`, aud: resource, scope: "mcp" })
    .setProtectedHeader({ alg: "EdDSA", kid: "key-1" })
    .setExpirationTime("1h")
    .sign((await generateKeyPair("EdDSA")).privateKey);
  for (const unsigned of [ofAnotherKey, "nonsense", "a.b.c", "bnVsbA.b.c", good.slice(0, -8)])
    expect(await verdictOn(unsigned)).toMatch(/^401 .*No known key/);
  expect(await verdictOn(await ownToken({ resource: origin }))).toMatch(/^401 .*another audience/);
  expect(await verdictOn(await ownToken({ scope: "profile" }))).toMatch(
    /^403 .*"insufficient_scope", scope="mcp", resource_metadata=/,
  );
  expect(await verdictOn(good)).toBe("accepted");
  const later = vi.spyOn(realClock, "now").mockReturnValue(Date.now() + 300_000);
  onTestFinished(() => later.mockRestore());
  expect(await verdictOn(good)).toMatch(/^401 .*expired/);
});

test("a code and a refresh token work once, and only for their own client", async () => {
  const { origin, token, register, redirectedWith, verdictOn } = await start();
  const client_id = await register();
  const redeem = (code, more = {}) =>
    token({ client_id, grant_type: "authorization_code", code, code_verifier: VERIFIER, ...more });
  const refresh = (refresh_token, more = {}) =>
    token({ client_id, grant_type: "refresh_token", refresh_token, ...more });
  const newCode = async () => (await redirectedWith({ client_id })).code;
  const refused = { error: "invalid_grant" };

  const { code, ...rest } = await redirectedWith({ client_id, state: "a&b" });
  expect(rest).toEqual({ state: "a&b", iss: `${origin}/auth` });
  const first = await redeem(code);
  expect(await redeem(code)).toEqual(refused);
  expect(await redeem(await newCode(), { code_verifier: "other" })).toEqual(refused);
  expect(await redeem(await newCode(), { client_id: await register() })).toEqual(refused);

  const second = await refresh(first.refresh_token);
  expect(await verdictOn(second.access_token)).toBe("accepted");
  expect(await refresh(first.refresh_token)).toEqual(refused);
  expect(await refresh(second.refresh_token, { scope: "mcp profile" })).toEqual({ error: "invalid_scope" });
});

test("a bad request gets its OAuth error", async () => {
  const { resource, token, register, authorize, redirectedWith } = await start();
  const client_id = await register();
  const own = { ...KNOWN, grant_type: "client_credentials", resource };
  for (const [form, error] of [
    [{ ...own, client_secret: "other" }, "invalid_client"],
    [{ ...own, client_id }, "unauthorized_client"],
    [{ ...own, grant_type: "password" }, "unsupported_grant_type"],
    [{ ...own, resource: "" }, "invalid_target"],
    [{ ...own, scope: "admin" }, "invalid_scope"],
  ])
    expect(await token(form)).toEqual({ error });
  expect(await redirectedWith({ client_id, code_challenge_method: "plain" })).toMatchObject({
    error: "invalid_request",
  });
  expect((await authorize({ client_id, redirect_uri: `${REDIRECT}/other` })).status).toBe(400);
});

describe("in virtual time", () => {
  const outcomesOf = (recording, fields) => [...new Set(rowsOf(recording, fields).map(({ outcome }) => outcome))];
  const troubleIn = (recording) =>
    eventsOf(recording, "check").flatMap(({ outcome, findings }) =>
      outcome === "ok" ? findings : [outcome, ...findings],
    );

  test("expiry shows only at the server, under either grant, and the same way each time", async () => {
    // At 4/s the SDK client and the load call at the same moment, and the fifth expiry falls on one.
    const runs = ["client_credentials", "authorization_code"].flatMap((grant) =>
      runsOf(
        `{ credentials: { oauth: { grant: ${grant}, lifetime: 61s } }, protocols: [2025-11-25], traffic: 4/s, expect: [quiet] }`,
      ),
    );
    const results = await recorded(runs);
    for (const { recording } of results) {
      expect(rowsOf(recording, { layer: "http", actor: "agent", httpStatus: 401 }).length).toBeGreaterThan(50);
      expect(outcomesOf(recording, { layer: "client" })).toEqual(["ok"]);
      expect(outcomesOf(recording, { layer: "workflow" })).toEqual(["ok"]);
      expect(troubleIn(recording)).toEqual([]);
    }
    const [again] = await recorded(runs.slice(1));
    expect(isDeepStrictEqual(again.recording, results[1].recording)).toBe(true);
  });

  test("the probe tells the faults apart, and finds nothing wrong with a fixed token", async () => {
    const FINDINGS = {
      "audience-wrong": "fresh_token_refused",
      "authorization-server-down": "token_unavailable",
      "challenge-lost, metadata: false": "auth_discovery_broken",
    };
    const runsWith = (more) =>
      runsOf(`{ ${more}, protocols: [2026-07-28], traffic: none, duration: 12m, expect: [quiet] }`);
    const results = await recorded([
      ...runsWith("credentials: { token: t }"),
      ...Object.keys(FINDINGS).flatMap((fault) =>
        runsWith(`credentials: oauth, faults: [{ fault: ${fault}, at: 0s }]`),
      ),
    ]);
    expect(results.map(({ recording }) => troubleIn(recording))).toEqual([
      [],
      ...Object.values(FINDINGS).map((finding) => expect.arrayContaining([finding])),
    ]);
  });
});

test.each([
  ["faults: [{ fault: audience-wrong }]", "needs OAuth"],
  ["changes: [{ rotate_keys: true }]", "no keys to rotate"],
  ["credentials: { token: t, oauth: {} }", "exactly one of"],
  ["credentials: { oauth: { lifetime: 5s } }", "at least 1m"],
  ["credentials: ouath", "oauth"],
])("%s is bad input", (text, message) => {
  expect(() => runsOf(`${text}\nexpect: [quiet]`)).toThrow(message);
});

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { Redactor } from "../../../src/mcp/probe/redact.js";
import { firedrill, folderWith } from "../../support/cli.js";
import { ECHO, OTHER } from "./servers/answers.js";
import { fixture, on, wireServer } from "./support.js";

const TOKEN = "tok-5ecret-0123456789";

describe("probe", () => {
  test("sends credentials from the environment and from files, and prints none", async () => {
    const server = await wireServer(
      on("tools/call", (x) =>
        x.refuse(
          200,
          {},
          { code: -32603, message: `planted-words ${x.headers.authorization} ${x.headers["x-tenant"]} ${x.path}` },
        ),
      ),
    );
    server.tools = [ECHO, ...[1, 2].map(() => ({ ...OTHER, name: TOKEN }))];
    const cwd = folderWith({ token: `\ufeffBearer ${TOKEN}\r\n`, headers: "# ours\r\nX-Tenant: tenant-key-1\r\n" });
    const args = [
      "probe",
      `${server.url}?key=query-key-1`,
      "--call",
      "echo",
      "--token-file",
      "token",
      "--header-file",
      "headers",
      "--header-env",
      "X-Key=KEY",
    ];
    const [plain, verbose] = await Promise.all(
      ["--json", "--verbose"].map((flag) => firedrill([...args, flag], { cwd, env: { KEY: "k" } })),
    );
    expect(server.seen[0].headers).toMatchObject({
      authorization: `Bearer ${TOKEN}`,
      "x-tenant": "tenant-key-1",
      "x-key": "k",
    });
    expect(plain).toMatchObject({ code: 1, json: { outcome: "contract_mismatch", synthetic_ok: false } });
    expect(plain.stdout + plain.stderr + verbose.stdout + verbose.stderr).not.toMatch(/5ecret|-key-1/);
  });

  test("shows a server's own words only on request, and then without the secrets that it knows", async () => {
    const run = (flag) =>
      firedrill(["probe", flag, "--", process.execPath, fixture("odd-stdio.js"), "crash"], {
        env: { DB_PASSWORD: TOKEN },
      });
    const [plain, verbose] = await Promise.all(["--json", "--verbose"].map(run));
    expect(plain.stdout + plain.stderr).not.toContain("hunter2");
    expect(verbose.stderr).toContain("cannot log in as hunter2-planted with [redacted]");
    expect(verbose.stdout).toContain("the process ended (exit code 1)");
  });

  test("gets a token by client credentials, for this resource", async () => {
    let grant = {};
    const server = await wireServer(async (x) => {
      if (x.path !== "/token") return x.headers.authorization === `Bearer ${TOKEN}` || x.refuse(401);
      grant = {
        ...Object.fromEntries(new URLSearchParams(await text(x.request))),
        basic: atob(x.headers.authorization.slice(6)),
      };
      return x.send({ access_token: TOKEN, token_type: "Bearer", expires_in: 60 });
    });
    const oauth = [
      "--token-url",
      `${server.origin}/token`,
      "--client-id",
      "probe",
      "--client-secret-env",
      "SECRET",
      "--scope",
      "read",
    ];
    const { code, json } = await firedrill(["probe", server.url, ...oauth, "--deployment", "d7", "--json"], {
      env: { SECRET: "a:b+c" },
    });
    expect(grant).toEqual({
      grant_type: "client_credentials",
      scope: "read",
      resource: server.url,
      basic: "probe:a%3Ab%2Bc",
    });
    expect(json).toMatchObject({
      outcome: "ok",
      synthetic_ok: null,
      server: "small",
      server_version: "1.0.0",
      deployment: "d7",
    });
    expect(code).toBe(0);
  });

  test.each([
    [["localhost/mcp"], "http:// or https://"],
    [["URL", "--timeout", "5"], "with its unit"],
    [["URL", "--expect", "x"], "need --call"],
    [["URL", "--call", "echo", "--arguments", "[1]"], "a JSON object"],
    [["URL", "--token-env", TOKEN], "the environment variable that was named is not set"],
    [["URL", "--manifest", "absent.yaml"], "absent.yaml: cannot be read"],
  ])("%j is bad input, and nothing is sent", async (args, message) => {
    const server = await wireServer();
    const { code, stderr } = await firedrill(["probe", ...args.map((arg) => (arg === "URL" ? server.url : arg))]);
    expect(stderr).toContain(message);
    expect(code).toBe(2);
    expect(server.seen).toEqual([]);
  });
});

describe("snapshot", () => {
  test("keeps what a person added, calls nothing, and never replaces a manifest with a flawed catalog", async () => {
    const server = await wireServer();
    const file = join(folderWith(), "billing manifest.yaml");
    const snapshot = async () => (await firedrill(["snapshot", server.url, "-o", file])).code;
    expect(await snapshot()).toBe(0);
    const edited = readFileSync(file, "utf8").replace(
      /name: other\n +class: required/,
      "name: other\n    class: optional # only for reports",
    );
    writeFileSync(file, `${edited}\nsynthetic: {tool: echo}\n`);
    server.tools = [ECHO, OTHER, { name: "wipe", inputSchema: { type: "object" } }];
    expect((await firedrill(["probe", server.url, "--manifest", file])).stdout).toMatch(
      /blocks +unapproved_tool.*wipe/,
    );

    server.seen.length = 0;
    const again = await firedrill(["snapshot", server.url, "-o", file]);
    expect(again).toMatchObject({ code: 0, stderr: expect.stringContaining("Not approved to change data: wipe.") });
    const refreshed = readFileSync(file, "utf8");
    for (const kept of ["class: optional # only for reports", "synthetic:", "name: wipe"])
      expect(refreshed).toContain(kept);
    expect(server.seen.map((x) => x.method)).not.toContain("tools/call");

    const gate = () => firedrill(["probe", server.url, "--manifest", file]);
    expect(await gate()).toMatchObject({ code: 1, stdout: expect.stringContaining('delete "approved: false"') });
    writeFileSync(file, refreshed.replace("    approved: false\n", ""));
    expect((await gate()).code).toBe(0);

    server.tools = [ECHO, OTHER, { ...OTHER, name: "peek", annotations: { readOnlyHint: true } }];
    const { stderr } = await firedrill(["snapshot", server.url, "-o", file]);
    expect(stderr).toContain('tool "wipe" is required, and missing; its entry stays');
    expect(stderr).toContain('tool "peek" is new');

    const last = readFileSync(file, "utf8");
    server.tools = [];
    expect(await snapshot()).toBe(1);
    expect(readFileSync(file, "utf8")).toBe(last);
  });

  test("never replaces a manifest with another server's catalog", async () => {
    const { url } = await wireServer();
    const text = "server: { name: billing }\n";
    const cwd = folderWith({ "m.yaml": text });
    const refused = await firedrill(["snapshot", url, "-o", "m.yaml"], { cwd });
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("wrong_server") });
    expect(readFileSync(join(cwd, "m.yaml"), "utf8")).toBe(text);
  });

  test.each([
    ["a list that never ends", on("tools/list", ({ answer }) => void Object.assign(answer.result, { nextCursor: "" }))],
    [
      "a catalog that holds the token",
      on("server/discover", ({ answer }) => void Object.assign(answer.result, { instructions: `Hello ${TOKEN}` })),
    ],
  ])("writes nothing of %s", async (_, bend) => {
    const { url } = await wireServer(bend);
    const file = join(folderWith(), "manifest.yaml");
    expect(await firedrill(["snapshot", url, "-o", file, "--token-env", "TOKEN"], { env: { TOKEN } })).toMatchObject({
      code: 1,
    });
    expect(existsSync(file)).toBe(false);
  });
});

test.each([
  ["known: a/b c, a%2Fb%20c", "known: [redacted], [redacted]"],
  ["Bearer abc.123.def", "Bearer [redacted]"],
  ["postgres://app:pw@db/x", "postgres://[redacted]@db/x"],
  ['/x?access_token=abcd&y=1 {"password": "swordfish"}', '/x?access_token=[redacted]&y=1 {"password": "[redacted]"}'],
  [
    "no token could be obtained: the Bearer challenge is missing",
    "no token could be obtained: the Bearer challenge is missing",
  ],
])("redaction of %s", (given, clean) => {
  const redactor = new Redactor();
  redactor.add("a/b c");
  expect(redactor.text(given)).toBe(clean);
});

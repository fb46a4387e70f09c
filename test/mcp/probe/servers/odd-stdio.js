// A stdio server with the oddity that its first argument names. A second is a file for its process ids.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { answerTo } from "./answers.js";

const [oddity, pidFile] = process.argv.slice(2);
const tools = process.env.TOOLS_FILE && JSON.parse(readFileSync(process.env.TOOLS_FILE, "utf8"));
const write = (text, then) => process.stdout.write(text, then);
const send = (message, then) => write(`${JSON.stringify(message)}${oddity === "crlf" ? "\r\n\r\n" : "\n"}`, then);
const flood = (text) => write(text, (error) => (error ? process.exit() : setImmediate(flood, text)));

const AT_START = {
  banner: () => write("Listening on stdio\n"),
  "json-log": () => send({ level: "info", msg: "started" }),
  latin1: () => write(Buffer.from([0x22, 0xe9, 0x22, 0x0a])),
  "flood-bytes": () => flood("x".repeat(65536)),
  "flood-pings": () => flood('{"jsonrpc":"2.0","id":1,"method":"ping"}\n'.repeat(100)),
  "loud-stderr": () => process.stderr.write("x".repeat(262144)),
  crash() {
    console.error(`cannot log in as hunter2-planted with ${process.env.DB_PASSWORD}`);
    process.exit(1);
  },
  stubborn() {
    process.on("SIGTERM", () => {});
    const child = spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { stdio: "inherit" });
    appendFileSync(pidFile, `${process.pid}\n${child.pid}\n`);
  },
};
AT_START[oddity]?.();

createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  const { id, method } = message;
  const answer = answerTo(message, tools);
  if (oddity === "stubborn" || oddity.startsWith("flood")) return;
  if (method === "server/discover" && oddity === "quits-on-discover") process.exit(1);
  if (method === "server/discover" && oddity === "answers-notifications") send({ ...answerTo({}), id: null });
  else if (id === undefined) oddity === "answers-notifications" && send({ ...answer, id: null });
  else if (oddity === "endless-pages" && method === "tools/list")
    send({ ...answer, result: { ...answer.result, tools: [], nextCursor: `after-${id}` } });
  else if (oddity === "numeric-ids") send({ ...answer, id: Number(id) });
  else if (oddity === "foreign-ids") send({ ...answer, id: 4711 });
  else if (oddity === "exits-after-call" && method === "tools/call") send(answer, () => process.exit(0));
  else if (oddity === "tells-env" && method === "tools/call") {
    send(
      answerTo({
        ...message,
        params: { ...message.params, arguments: { text: `${process.env.MINE}/${process.env.THEIRS}` } },
      }),
    );
  } else send(answer);
  if (oddity === "exits-after-call" && method === "tools/call") process.stdin.destroy();
  if (oddity === `exits-soon-after-${method}`) setTimeout(() => process.exit(0), 40);
});

// node history.js URL query-only|fleet: a gateway to a Prometheus, which prints its own URL and ends with its input.
// As `fleet`, it shows the one replica that Prometheus holds as forty, since 173 million samples take long to load.
import crc32c from "crc-32/crc32c.js";
import Pbf from "pbf";
import { asQueryOnly, startGateway } from "../../test/real/backtest/stores.js";

const PODS = Array.from({ length: 40 }, (_, n) => `pod-${String(n).padStart(2, "0")}`);

function framesFor(pod, body) {
  const copy = Buffer.from(body);
  for (const reader = new Pbf(copy); reader.pos < copy.length; ) {
    const size = reader.readVarint();
    const message = copy.subarray(reader.pos + 4, reader.pos + 4 + size);
    message.write(pod, message.indexOf(PODS[0]));
    copy.writeInt32BE(crc32c.buf(message), reader.pos);
    reader.pos += 4 + size;
  }
  return copy;
}

async function asFleet({ path }, pass) {
  const reply = await pass();
  if (path === "/api/v1/read") return { ...reply, body: Buffer.concat(PODS.map((pod) => framesFor(pod, reply.body))) };
  if (path !== "/api/v1/series") return reply;
  const data = JSON.parse(reply.body).data.flatMap((labels) => PODS.map((instance) => ({ ...labels, instance })));
  return { ...reply, body: JSON.stringify({ status: "success", data }) };
}

const [upstream, kind] = process.argv.slice(2);
console.log((await startGateway(upstream, kind === "fleet" ? asFleet : asQueryOnly)).url);
process.stdin.on("end", () => process.exit()).resume();

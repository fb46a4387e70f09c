// A drill's proxy before the given URL, with the named fault on, if any.
import { FAULTS } from "../../dist/fakes/faults/all.js";
import { listenOn } from "../../dist/src/mcp/protocol/real/listen.js";
import { Chaos } from "../../dist/src/real/proxy/chaos.js";
import { HttpProxy } from "../../dist/src/real/proxy/http-proxy.js";

const [url, fault] = process.argv.slice(2);
const chaos = new Chaos(console.error);
chaos.radius = { readOnly: new Set(["read_ticket"]), includeWrites: false };
if (fault) chaos.inject(FAULTS.get(fault), FAULTS.get(fault).options.parse({}), {}, Math.random);
console.log(`${await listenOn(new HttpProxy(chaos, { url }).server, "0")}/mcp`);

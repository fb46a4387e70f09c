import { textReply } from "../replies.js";
import { defineShippedFault, olderVersionOption } from "./fault.js";

export const versionRefused = defineShippedFault({
  name: "version-refused",
  layer: "http",
  about: "A client that asks for a newer version gets a plain-text 400, and no offer of an older one.",
  options: { newest: olderVersionOption("The newest version that the server accepts.") },
  arm:
    ({ newest }) =>
    ({ method, protocol }) =>
      (method === "initialize" || method === "server/discover") && protocol > newest
        ? { answer: textReply(400, "Unsupported protocol version") }
        : undefined,
});

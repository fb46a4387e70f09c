import { htmlReply } from "../replies.js";
import { defineShippedFault } from "./fault.js";

export const signInPage = defineShippedFault({
  name: "sign-in-page",
  layer: "edge",
  about: "A proxy answers every request with its sign-in page, as a 200.",
  arm: () => () => ({ answer: htmlReply(200, "Sign in") }),
});

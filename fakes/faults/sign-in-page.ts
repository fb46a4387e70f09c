import { htmlReply } from "../replies.js";
import { defineFault } from "./fault.js";

export const signInPage = defineFault({
  name: "sign-in-page",
  layer: "edge",
  about: "A proxy answers every request with its sign-in page, as a 200.",
  arm: () => () => ({ answer: htmlReply(200, "Sign in") }),
});

import { CORE } from "../../test/support/core.js";
import { timeFiredrill } from "../measure.js";

export default async function* rows() {
  yield { name: "run: one scenario", value: timeFiredrill(["run", "expired-credentials"]).seconds, unit: "s" };
  yield { name: "run: the 13 core scenarios", value: timeFiredrill(["run", ...CORE]).seconds, unit: "s", atMost: 5 };
  const { seconds, megabytes } = timeFiredrill(["run"], { runs: 1 });
  yield { name: "run: the whole library", value: seconds, unit: "s", atMost: 20 };
  yield { name: "run: the whole library, peak memory", value: megabytes, unit: "MB" };
}

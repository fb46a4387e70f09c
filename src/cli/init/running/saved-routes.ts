import type { Source } from "../../../base/read.js";
import { runningConfigText } from "../../../prometheus/api/alertmanager.js";
import { type Api, ApiError } from "../../../prometheus/api/request.js";
import { isMap, parseDocuments } from "../../../prometheus/files/yaml.js";
import { withoutSecrets } from "../../../prometheus/routing/file/without-secrets.js";
import { type Mask, messageMask, savedYaml } from "./saved-file.js";

export async function savedRoutes(api: Api, mask: Mask): Promise<Source> {
  const [document] = parseDocuments({ file: "Alertmanager's running config", text: await runningConfigText(api) });
  if (!isMap(document?.value) || !document.value.route) throw new ApiError("/api/v2/status shows no routes");
  const about = [
    "from a running Alertmanager.",
    "Its secrets, addresses and connection settings are replaced or left out.",
  ];
  return savedYaml("alertmanager", about, withoutSecrets(document.value, messageMask(mask)));
}

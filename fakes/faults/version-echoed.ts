import { defineShippedFault } from "./fault.js";

export const versionEchoed = defineShippedFault({
  name: "version-echoed",
  layer: "handler",
  about: "`initialize` agrees to any version, even one that doesn't exist.",
  arm:
    () =>
    ({ method, request }) => {
      if (method !== "initialize") return undefined;
      const protocolVersion = request.message?.params?.protocolVersion;
      return {
        result: (result) => (result.protocolVersion === protocolVersion ? result : { ...result, protocolVersion }),
      };
    },
});

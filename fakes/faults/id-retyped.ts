import { defineShippedFault } from "./fault.js";

export const idRetyped = defineShippedFault({
  name: "id-retyped",
  layer: "http",
  about: 'The id of a response changes its type: `7` comes back as `"7"`, and `"7"` as `7`.',
  arm: () => () => ({
    reply(reply) {
      const id = reply.message?.id;
      if (!/^\d+$/.test(String(id))) return reply;
      return { ...reply, message: { ...reply.message, id: typeof id === "number" ? String(id) : Number(id) } };
    },
  }),
});

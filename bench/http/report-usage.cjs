// Preloaded into a server. It answers each message with its CPU time and, after a collection if asked, its memory.
process.on("message", ({ collect }) => {
  if (collect) globalThis.gc();
  const { user, system } = process.cpuUsage();
  const { heapUsed, external, rss } = process.memoryUsage();
  process.send({ micros: user + system, held: (heapUsed + external) / 2 ** 20, resident: rss / 2 ** 20 });
});
process.on("disconnect", () => process.exit());

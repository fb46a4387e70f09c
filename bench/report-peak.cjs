process.on("exit", () => require("node:fs").writeFileSync(process.env.PEAK_FILE, `${process.resourceUsage().maxRSS}`));

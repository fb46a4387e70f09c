// Node loads the built package, as it would from node_modules.
export default { test: { server: { deps: { external: [/\/dist\//] } } } };

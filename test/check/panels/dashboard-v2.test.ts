import { expect, test } from "vitest";
import { readDashboard } from "../../../src/check/panels/dashboard.js";
import { variableSettings, variableSource } from "../../../src/check/panels/variables.js";
import { parseData } from "../../../src/mcp/catalog/json-file.js";

const kind = (kind, spec) => ({ kind, spec });
const data = (spec) => ({ ...kind("DataQuery", spec), group: "prometheus" });
const query = (expr, hidden = false) => kind("PanelQuery", { hidden, query: data({ expr }) });
const panel = (title, ...queries) => kind("Panel", { title, data: kind("QueryGroup", { queries }) });
const item = (name) => kind("GridLayoutItem", { element: { kind: "ElementReference", name } });

const row = kind("RowsLayoutRow", {
  layout: kind("GridLayout", { items: [item("a"), item("b")] }),
  variables: [kind("CustomVariable", { name: "tool", query: "x,y", current: { value: "y" } })],
});
const spec = {
  elements: {
    a: panel("Errors", query("up"), query("1", true)),
    b: kind("LibraryPanel", { title: "Shared" }),
    c: panel("In no layout", query("up")),
  },
  layout: kind("TabsLayout", { tabs: [kind("TabsLayoutTab", { layout: kind("RowsLayout", { rows: [row] }) })] }),
  variables: [
    kind("QueryVariable", { name: "job", query: data({ query: "label_values(up, job)" }) }),
    kind("QueryVariable", { name: "pod", query: data({ __legacyStringValue: "label_values(up, pod)" }) }),
    kind("SwitchVariable", { name: "on", current: "false" }),
  ],
  timeSettings: { from: "now-1h" },
};
const read = (value) => readDashboard(parseData({ file: "d.json", text: JSON.stringify(value, null, 1) }));

test.each([
  ["bare", spec],
  ["as a resource", kind("Dashboard", spec)],
  ["in a GrafanaManifest", kind("GrafanaManifest", { template: kind("Dashboard", spec) })],
])("a V2 dashboard, %s, has the panels and the queries that it shows", (_, value) => {
  const dashboard = read(value);
  const shown = dashboard.panels.map(({ title, queries }) => [title, ...queries.map(({ text }) => text)]);
  expect(shown).toEqual([["Errors", "up"], ["Shared"]]);
  expect(JSON.stringify(value, null, 1).split("\n")[dashboard.panels[0].queries[0].place.line - 1]).toContain('"up"');
  expect(dashboard.variables.map((one) => variableSource(one)?.label)).toEqual(["job", "pod", undefined, undefined]);
  expect(Object.fromEntries(variableSettings(dashboard, 1000, 3)[0])).toMatchObject({
    on: "false",
    tool: "y",
    __range: "1h",
  });
});

test("a classic dashboard may be a resource too", () => {
  expect(read(kind("Dashboard", { panels: [{ title: "Errors" }] })).panels).toHaveLength(1);
});

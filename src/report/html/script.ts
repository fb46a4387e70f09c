// What the page does where scripts may run: search, sorting, and an address that follows the open scenario.
import { createHash } from "node:crypto";
import { html } from "./markup.js";

// The template's line breaks are dropped, so each statement ends in a semicolon, and no comment is inside.
export const SCRIPT = html`<script>
  const table = document.querySelector("table");
  const rows = [...table.tBodies];
  const search = document.querySelector("#search");
  const toggleOf = (row) => row.querySelector("details");
  const rowAt = (hash) => rows.find((row) => row.querySelector(".address").hash === hash || "#" + row.id === hash);
  document.body.classList.add("scripted");

  function filter() {
    const words = search.value.toLowerCase().split(" ").filter(Boolean);
    for (const row of rows) {
      const cells = [...row.querySelectorAll("tr:not(.more) > *, .about")];
      const text = cells.map((cell) => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
    const shown = rows.filter((row) => !row.hidden).length;
    document.querySelector("output").value = words.length > 0 ? shown + " of " + rows.length + " shown" : "";
  }
  search.addEventListener("input", filter);

  const headers = [...table.tHead.rows[0].cells];
  for (const [column, header] of headers.entries()) {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
    button.addEventListener("click", () => {
      const sign = header.ariaSort === "ascending" ? -1 : 1;
      for (const other of headers) other.removeAttribute("aria-sort");
      header.ariaSort = sign > 0 ? "ascending" : "descending";
      const keyOf = (row) => row.rows[0].cells[column].dataset.key ?? row.rows[0].cells[column].textContent;
      const isNumber = "key" in rows[0].rows[0].cells[column].dataset;
      const compare = (a, b) => !a - !b || sign * (isNumber ? a - b : a.localeCompare(b));
      table.append(...rows.toSorted((a, b) => compare(keyOf(a), keyOf(b))));
    });
  }

  let addressed;
  function follow() {
    const row = rowAt(location.hash);
    if (addressed && addressed !== row) toggleOf(addressed).open = false;
    addressed = row;
    if (!row) return;
    if (row.hidden) {
      search.value = "";
      filter();
    }
    toggleOf(row).open = true;
    row.scrollIntoView();
  }
  addEventListener("hashchange", follow);
  follow();

  for (const row of rows) {
    row.querySelector("summary").addEventListener("click", () => {
      const { hash } = row.querySelector(".address");
      if (!toggleOf(row).open) {
        history[addressed ? "replaceState" : "pushState"](null, "", hash);
        addressed = row;
      } else if (addressed === row) {
        history.replaceState(null, "", "#table");
        addressed = undefined;
      }
    });
  }
</script>`;

/** The page's policy lets this script run, and no other. */
export const SCRIPT_HASH = `sha256-${createHash("sha256")
  .update(SCRIPT.source.replace(/^<script>|<\/script>$/g, ""))
  .digest("base64")}`;

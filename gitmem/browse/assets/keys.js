// The keys that work across the page. The help in page.html lists them.
import { byId } from "./dom.js";
import { clearFilters } from "./filters.js";
import { listRows } from "./list.js";
import { START, go, route } from "./route.js";

function enter(pane) {
  go({ pane }, "list");
  if (pane === "list" && listRows.active < 0) listRows.step(1);
  byId(pane).focus();
}

function stepInList(distance) {
  listRows.step(distance);
  if (document.activeElement !== byId("detail")) byId("list").focus();
}

function closeMemory() {
  go({ id: "", pane: "list" });
  byId("list").focus();
}

const NEXT_PANE = new Map([["search", "list"], ["tree", "list"], ["list", "detail"]]);

const SHORTCUTS = new Map([
  ["/", () => byId("search").select()],
  ["?", () => byId("help").showModal()],
  ["j", () => stepInList(1)],
  ["k", () => stepInList(-1)],
  ["t", () => enter("tree")],
  ["l", () => enter("list")],
  ["d", () => enter("detail")],
  ["s", () => go({ state: route.state === "stale" ? START.state : "stale" })],
  ["x", clearFilters],
  ["Escape", closeMemory],
]);

function actionFor({ key, target }) {
  if (key === "Enter" && NEXT_PANE.has(target.id)) return () => enter(NEXT_PANE.get(target.id));
  if (target.id === "search") {
    if (key === "ArrowDown") return () => enter("list");
    return key === "Escape" ? () => byId("list").focus() : null;
  }
  // In a menu, letters choose an entry.
  return target.matches("select") && key !== "/" && key !== "?" ? null : SHORTCUTS.get(key);
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || byId("help").open) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
byId("show-help").addEventListener("click", SHORTCUTS.get("?"));

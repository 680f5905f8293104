// The keys that work across the page. The help in page.html lists them.
import { openAnswer } from "./answer.js";
import { decide, finishEditing, selectAll } from "./decide.js";
import { byId } from "./dom.js";
import { clearFilters, toggleState } from "./filters.js";
import { toggleWide } from "./frame.js";
import { listRows, select, selected, toggleSelected } from "./list.js";
import { isSettled } from "./marks.js";
import { UNFILTERED, go, route } from "./route.js";
import { QUEUE } from "./search.js";
import { queue } from "./store.js";
import { enterFound, findInTree } from "./tree.js";

function enter(pane) {
  go({ pane }, "list");
  if (pane === "tree") enterFound();
  else if (pane === "list" || document.activeElement === byId("list")) listRows.step(0);
  byId(pane).focus();
}

function stepInList(distance) {
  listRows.step(distance);
  byId(route.pane === "detail" && document.activeElement !== byId("list") ? "detail" : "list").focus();
}

/** Lets go of the selection, or else closes the memory. */
function stepBack() {
  if (selected.size) return select([...selected], false);
  go({ id: "", pane: "list" });
  byId("list").focus();
}

function enterCommands() {
  enter("detail");
  document.querySelector("#decide .command")?.focus();
}

function leaveSearch() {
  go({ pane: "list" }, "list");
  byId("list").focus();
}

function enterFinder() {
  go({ pane: "tree" }, "list");
  byId("find").select();
}

function leaveFinder() {
  findInTree("");
  byId("tree").focus();
}

/** Opens the whole queue, at the first memory that has no verdict. */
function startReview() {
  const first = queue.find((memory) => !isSettled(memory)) ?? queue[0];
  go({ ...UNFILTERED, sort: "", state: QUEUE, id: first?.id ?? "", pane: first ? "detail" : "list" });
  byId(route.pane).focus();
}

function selectActive() {
  if (listRows.active < 0) listRows.step(0);
  toggleSelected(listRows.items[listRows.active].memory);
}

const NEXT_PANE = new Map([
  ["search", "list"],
  ["find", "tree"],
  ["tree", "list"],
  ["list", "detail"],
]);
const LEAVING = new Map([
  ["search", leaveSearch],
  ["find", leaveFinder],
]);

const SHORTCUTS = new Map([
  ["/", () => byId("search").select()],
  ["g", enterFinder],
  ["?", () => byId("help").showModal()],
  ["j", () => stepInList(1)],
  ["k", () => stepInList(-1)],
  ["t", () => enter("tree")],
  ["l", () => enter("list")],
  ["d", () => enter("detail")],
  ["w", toggleWide],
  ["s", () => toggleState("stale")],
  ["x", clearFilters],
  ["Escape", stepBack],
  ["q", startReview],
  ["h", () => decide("holds")],
  ["r", () => decide("revise")],
  ["f", () => decide("retire")],
  ["u", () => decide(null)],
  ["a", () => route.state === QUEUE && selectAll()],
  ["c", enterCommands],
  ["e", openAnswer],
]);

function actionInField({ key, target, ctrlKey, metaKey }) {
  if (key === "Escape") return LEAVING.get(target.id) ?? (() => byId("detail").focus());
  if (key === "ArrowDown" && NEXT_PANE.has(target.id)) return () => enter(NEXT_PANE.get(target.id));
  return key === "Enter" && (ctrlKey || metaKey || target.id === "reason") ? finishEditing : null;
}

function actionFor(event) {
  const { key, target } = event;
  const dialog = document.querySelector("dialog[open]");
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey);
  if (dialog) return key === "x" && isPlain ? () => dialog.close() : null;
  if (key === "Enter" && NEXT_PANE.has(target.id)) return () => enter(NEXT_PANE.get(target.id));
  if (target.matches("textarea, input:not([type=checkbox])")) return actionInField(event);
  if (!isPlain) return null;
  if (target.matches("select")) {
    // In a menu, other letters choose an entry.
    if (key === "Escape") return () => byId("list").focus();
    return "/?x".includes(key) ? SHORTCUTS.get(key) : null;
  }
  if (key === " " && target.id === "list" && route.state === QUEUE && listRows.items.length) return selectActive;
  // A held key would give its verdict to memories that were never seen.
  return event.repeat && !"jk".includes(key) ? null : SHORTCUTS.get(key);
}

addEventListener("keydown", (event) => {
  const action = !event.isComposing && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
byId("show-help").addEventListener("click", SHORTCUTS.get("?"));
byId("start-review").addEventListener("click", startReview);

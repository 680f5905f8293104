// The list of memories. In the queue, several of them can be selected.
import { byId, el, fill } from "./dom.js";
import { clearFilters, showFilters } from "./filters.js";
import { markOf, obstacleOf } from "./marks.js";
import { command, day, flags, glyph, headline, kindOf, prose, stateBadge, verdictName } from "./parts.js";
import { UNFILTERED, go, route } from "./route.js";
import { Rows } from "./rows.js";
import { INHERITED, QUEUE, excerptOf, search } from "./search.js";
import { STATES, matters } from "./store.js";
import { highlight } from "./words.js";

export const listRows = new Rows(byId("list"), listRow, chooseRow);

/** What the search and the filters leave. */
export let found = null;
/** The memories that the next verdict is for, in place of the one that is open. */
export const selected = new Set();

let asked = null;
let lastOpen = null; // The list keeps its place there when the memory is closed.
let lastSelected = null;
let onSelection = () => {};

export const watchSelection = (listener) => (onSelection = listener);

export function select(memories, isOn) {
  for (const memory of memories) selected[isOn ? "add" : "delete"](memory);
  listRows.redraw();
  onSelection();
}

/** Selects a memory or lets it go. With `isRange`, all between it and the last one are selected. */
export function toggleSelected(memory, isRange = false) {
  const listed = found.hits.map((hit) => hit.memory);
  const ends = [listed.indexOf(memory), listed.indexOf(lastSelected ?? lastOpen)];
  lastSelected = memory;
  if (isRange && ends[1] >= 0) select(listed.slice(Math.min(...ends), Math.max(...ends) + 1), true);
  else select([memory], !selected.has(memory));
}

function chooseRow({ memory }, click) {
  if (!click) return go({ id: memory.id }, "list");
  const selects = click.target.closest(".tick") || click.shiftKey || click.ctrlKey || click.metaKey;
  if (selects && route.state === QUEUE) toggleSelected(memory, click.shiftKey);
  else go({ id: memory.id, pane: "detail" });
}

function whereabouts({ places }) {
  if (!places.length) return el("span", { class: "where" }, "project-wide");
  const name = el("bdi", { dir: "ltr" }, places[0].name, places.length > 1 && ` +${places.length - 1}`);
  return highlight(el("span", { class: "where path" }, name), found.terms);
}

function markFlag(memory) {
  const mark = markOf(memory);
  if (!mark) return null;
  return el(
    "span",
    { class: `flag verdict ${obstacleOf(memory) ? "unfinished" : mark.verdict}` },
    verdictName(memory, mark.verdict),
  );
}

function listRow({ memory, reach }, at) {
  const excerpt = found.terms.length > 0 && excerptOf(memory, found.terms);
  const passage = excerpt && highlight(el("span", {}, excerpt.passage), found.terms);
  const isQueue = route.state === QUEUE;
  return el(
    "div",
    {
      role: "option",
      class: "row",
      "aria-posinset": at + 1,
      "aria-setsize": found.hits.length,
      "aria-checked": isQueue ? selected.has(memory) : null,
    },
    isQueue && el("span", { class: "tick", title: "Select" }),
    highlight(el("p", { class: "text" }, prose(headline(memory))), found.terms),
    excerpt && el("p", { class: "excerpt" }, excerpt.label && el("strong", {}, `${excerpt.label}: `), passage),
    el(
      "p",
      { class: "facts" },
      markFlag(memory),
      memory.state === "fresh" ? glyph("fresh") : stateBadge(memory),
      el("span", { class: "kind" }, memory.target ? `to ${memory.action}` : kindOf(memory)),
      flags(memory),
      reach === INHERITED && el("span", { class: "flag" }, "inherited"),
      whereabouts(memory),
      memory.updated && day(memory.updated),
    ),
  );
}

function nothingFound() {
  if (!matters.length) {
    return [
      el("h2", {}, "No memories yet"),
      el("p", {}, "Record something that you have learned:", command("git mem add")),
      el("p", {}, "Bring in rule files and decision records:", command("git mem import")),
      el("p", {}, "If your team already has memory, fetch it:", command("git mem init")),
      el("p", {}, "Then write this page again:", command("git mem browse")),
    ];
  }
  const others = [...STATES, "proposed"].filter((state) => found.counts[state]);
  const widen = () => go({ state: others.join(",") });
  return [
    el("h2", {}, route.state === QUEUE ? "Nothing to review here" : "No memories match"),
    others.length
      ? el("button", { type: "button", click: widen }, `Show those that are ${others.join(" or ")}`)
      : el("button", { type: "button", click: clearFilters }, "Clear the search and the filters"),
  ];
}

export function showList(open) {
  const asking = JSON.stringify([...Object.keys(UNFILTERED), "sort"].map((name) => route[name]));
  const rewind = asking !== asked;
  if (rewind) {
    asked = asking;
    found = search(route);
    lastOpen = lastSelected = null;
    selected.clear();
    showFilters(found);
    byId("nothing").hidden = found.hits.length > 0;
    fill(byId("nothing"), !found.hits.length && nothingFound());
  }
  lastOpen = open ?? lastOpen;
  const active = found.hits.findIndex((hit) => hit.memory === lastOpen);
  listRows.show(found.hits, active, { rewind, reveal: !rewind || document.activeElement !== byId("search") });
}

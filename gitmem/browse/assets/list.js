// The list of memories.
import { byId, el, fill } from "./dom.js";
import { clearFilters, showFilters } from "./filters.js";
import { badge, command, day, flags, glyph, headline, kindOf, prose } from "./parts.js";
import { UNFILTERED, go, route } from "./route.js";
import { Rows } from "./rows.js";
import { search } from "./search.js";
import { STATES, memories } from "./store.js";

export const listRows = new Rows(byId("list"), listRow, ({ memory }, click) =>
  click ? go({ id: memory.id, pane: "detail" }) : go({ id: memory.id }, "list"),
);

let asked = null;
let found = null;
let sought = null;

const marked = (text) => (sought ? text.split(sought).map((part, at) => (at % 2 ? el("mark", {}, part) : part)) : text);

function whereabouts({ places }) {
  if (!places.length) return el("span", { class: "where" }, "project-wide");
  const name = el("bdi", { dir: "ltr" }, marked(places[0].name), places.length > 1 && ` +${places.length - 1}`);
  return el("span", { class: "where path" }, name);
}

function listRow({ memory, inherited }, at) {
  return el(
    "div",
    { role: "option", class: "row", "aria-posinset": at + 1, "aria-setsize": found.hits.length },
    el("p", { class: "text" }, prose(headline(memory), marked)),
    el(
      "p",
      { class: "facts" },
      memory.state === "fresh" ? glyph("fresh") : badge(memory.state),
      el("span", { class: "kind" }, kindOf(memory)),
      flags(memory),
      inherited && el("span", { class: "flag" }, "inherited"),
      whereabouts(memory),
      day(memory.updated),
    ),
  );
}

function nothingFound() {
  if (!memories.length) {
    return [
      el("h2", {}, "No memories yet"),
      el("p", {}, "Record something that you have learned:", command('git mem add "What is true" --on FILE')),
      el("p", {}, "Bring in rule files and decision records:", command("git mem import")),
      el("p", {}, "If your team already has memory, fetch it:", command("git mem init")),
      el("p", {}, "Then write this page again:", command("git mem browse")),
    ];
  }
  const others = STATES.filter((state) => found.counts[state]);
  const widen = () => go({ state: others.join(",") });
  return [
    el("h2", {}, "No memories match"),
    others.length
      ? el("button", { type: "button", click: widen }, `Show those that are ${others.join(" or ")}`)
      : el("button", { type: "button", click: clearFilters }, "Clear the search and the filters"),
  ];
}

export function showList(chosen) {
  const asking = JSON.stringify([...Object.keys(UNFILTERED), "sort"].map((name) => route[name]));
  const rewind = asking !== asked;
  if (rewind) {
    asked = asking;
    found = search(route);
    const patterns = found.terms.map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    sought = patterns.length ? new RegExp(`(${patterns.join("|")})`, "iu") : null;
    showFilters(found);
    byId("nothing").hidden = found.hits.length > 0;
    fill(byId("nothing"), !found.hits.length && nothingFound());
  }
  const active = found.hits.findIndex((hit) => hit.memory === chosen);
  listRows.show(found.hits, active, { rewind, reveal: !rewind || document.activeElement !== byId("search") });
}

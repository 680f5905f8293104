// The controls above the list. They are made once and then updated, so that they keep the focus.
import { byId, el, fill } from "./dom.js";
import { capital, clip, counted, entityLink, glyph, number } from "./parts.js";
import { UNFILTERED, go, route } from "./route.js";
import { FLAGS, ORDERS, QUEUE, findCode, orderOf } from "./search.js";
import { PROJECT, data, matters, memories, queue } from "./store.js";

const NAMES_OFFERED = 4;
const MOST_CHOICES = 100; // The rest can be searched for, or followed from a memory.

function commonest(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a)).slice(0, MOST_CHOICES);
}

function menu(name, label, choices, valueOf = () => route[name]) {
  const element = el("select", { "aria-label": label, change: () => go({ [name]: element.value }) });
  let shown = null;
  function update() {
    if (shown === valueOf(route)) return;
    shown = valueOf(route);
    const all = choices.some(([value]) => value === shown) ? choices : [...choices, [shown, shown]];
    fill(
      element,
      all.map(([value, text]) => el("option", { value }, clip(text, 60))),
    );
    element.value = shown;
    element.hidden = all.length < 2;
    element.classList.toggle("set", shown !== "");
  }
  return { element, update };
}

const filterMenu = (name, values) =>
  menu(name, capital(name), [["", `Any ${name}`], ...values.map((value) => [value, value])]);

/** Shows only the memories in a state, or all that apply here if that state was chosen already. */
export const toggleState = (state) => go({ state: route.state === state ? UNFILTERED.state : state });

function stateButton(state, label, isOffered = true) {
  const count = el("span", { class: "count" });
  const mark = !label && glyph(state);
  const attributes = { type: "button", class: "chip", click: () => toggleState(state) };
  const element = el("button", attributes, mark, `${label ?? capital(state)} `, count);
  element.hidden = !isOffered;
  function update({ counts }) {
    count.textContent = number(state.split(",").reduce((sum, name) => sum + counts[name], 0));
    element.setAttribute("aria-pressed", route.state === state);
  }
  return { element, update };
}

export const clearFilters = () => go(UNFILTERED);

const stateButtons = [
  stateButton(UNFILTERED.state, "All"),
  stateButton("fresh"),
  stateButton("stale"),
  stateButton(QUEUE, "To review", queue.length > 0),
  ...["elsewhere", "retired"].map((state) =>
    stateButton(
      state,
      null,
      memories.some((memory) => memory.state === state),
    ),
  ),
];
const menus = [
  filterMenu(
    "kind",
    data.kinds.filter((kind) => matters.some((memory) => memory.kind === kind)),
  ),
  filterMenu("author", commonest(memories.flatMap((memory) => memory.authors)).sort()),
  filterMenu("tag", commonest(memories.flatMap((memory) => memory.tags)).sort()),
  filterMenu(
    "flag",
    [...FLAGS.keys()].filter((flag) => memories.some(FLAGS.get(flag))),
  ),
];
const orderMenu = menu(
  "sort",
  "Order",
  [...ORDERS].map(([name, { label }]) => [name, label]),
  orderOf,
);
const total = el("span", { id: "total", role: "status" });
const scope = el("button", { type: "button", id: "scope", class: "plain", click: () => go({ path: PROJECT }) });
const clear = el("button", { type: "button", class: "plain", click: clearFilters }, "Clear");
const namesOffered = el("div", { id: "code-found" });

/** The files and symbols that have the search's one word in their names. */
function showNames() {
  const found = /^\S{3,}$/.test(route.q.trim()) ? findCode(route.q, NAMES_OFFERED) : [];
  namesOffered.hidden = found.length === 0;
  fill(
    namesOffered,
    "Code:",
    found.map((entity) => entityLink(entity, entity.name.split(/\/|::/).at(-1))),
  );
}

export function showFilters(found) {
  showNames();
  for (const control of [...stateButtons, ...menus, orderMenu]) control.update(found);
  total.textContent =
    route.state === QUEUE ? `${number(found.hits.length)} to review` : counted(found.hits.length, "memory", "memories");
  fill(scope, el("span", { class: "path" }, route.path), "×");
  scope.setAttribute("aria-label", `Stop filtering by ${route.path}`);
  scope.hidden = route.path === PROJECT;
  clear.hidden = Object.keys(UNFILTERED).every((name) => route[name] === UNFILTERED[name]);
  if (byId("search").value !== route.q) byId("search").value = route.q;
}

byId("filters").hidden = matters.length === 0;
fill(
  byId("filters"),
  el(
    "div",
    { role: "group", "aria-label": "States" },
    stateButtons.map(({ element }) => element),
  ),
  el(
    "div",
    { class: "menus" },
    menus.map(({ element }) => element),
  ),
  el("div", { class: "summary" }, total, scope, clear, orderMenu.element),
  namesOffered,
);
byId("search").addEventListener("input", ({ target }) => go({ q: target.value, pane: "list" }, "typing"));

// The controls above the list. They are made once and then updated, so that they keep the focus.
import { byId, el, fill } from "./dom.js";
import { capital, clip, counted, glyph, number } from "./parts.js";
import { UNFILTERED, go, route } from "./route.js";
import { FLAGS, ORDERS } from "./search.js";
import { PROJECT, STATES, data, memories } from "./store.js";

const MOST_CHOICES = 100; // The rest can be searched for, or followed from a memory.

function commonest(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a)).slice(0, MOST_CHOICES);
}

function menu(name, label, choices) {
  const element = el("select", { "aria-label": label, change: () => go({ [name]: element.value }) });
  let shown = null;
  function update() {
    if (shown === route[name]) return;
    shown = route[name];
    const all = choices.some(([value]) => value === shown) ? choices : [...choices, [shown, shown]];
    fill(element, all.map(([value, text]) => el("option", { value }, clip(text, 60))));
    element.value = shown;
    element.hidden = all.length < 2;
    element.classList.toggle("set", shown !== "");
  }
  return { element, update };
}

const filterMenu = (name, values) =>
  menu(name, capital(name), [["", `Any ${name}`], ...values.map((value) => [value, value])]);

function stateButton(state) {
  const count = el("span", { class: "count" });
  const label = `${capital(state)} `;
  const isOn = (name) => route.state.split(",").includes(name);
  const flip = () => go({ state: STATES.filter((name) => isOn(name) !== (name === state)).join(",") });
  const element = el("button", { type: "button", class: "chip", click: flip }, glyph(state), label, count);
  element.hidden = !["fresh", "stale"].includes(state) && !memories.some((memory) => memory.state === state);
  function update({ counts }) {
    count.textContent = number(counts[state]);
    element.setAttribute("aria-pressed", isOn(state));
  }
  return { element, update };
}

export const clearFilters = () => go(UNFILTERED);

const stateButtons = STATES.map(stateButton);
const menus = [
  filterMenu("kind", data.kinds.filter((kind) => memories.some((memory) => memory.kind === kind))),
  filterMenu("author", commonest(memories.map((memory) => memory.author)).sort()),
  filterMenu("tag", commonest(memories.flatMap((memory) => memory.tags)).sort()),
  filterMenu("flag", [...FLAGS.keys()].filter((flag) => memories.some(FLAGS.get(flag)))),
];
const orderMenu = menu("sort", "Order", [...ORDERS].map(([name, { label }]) => [name, label]));
const total = el("span", { id: "total", role: "status" });
const scope = el("button", { type: "button", id: "scope", class: "plain", click: () => go({ path: PROJECT }) });
const clear = el("button", { type: "button", class: "plain", click: clearFilters }, "Clear");

export function showFilters(found) {
  for (const control of [...stateButtons, ...menus, orderMenu]) control.update(found);
  total.textContent = counted(found.hits.length, "memory", "memories");
  fill(scope, el("span", { class: "path" }, route.path), "×");
  scope.setAttribute("aria-label", `Stop filtering by ${route.path}`);
  scope.hidden = route.path === PROJECT;
  clear.hidden = Object.keys(UNFILTERED).every((name) => route[name] === UNFILTERED[name]);
  if (byId("search").value !== route.q) byId("search").value = route.q;
}

byId("filters").hidden = memories.length === 0;
fill(
  byId("filters"),
  el("div", { role: "group", "aria-label": "States" }, stateButtons.map(({ element }) => element)),
  el("div", { class: "menus" }, menus.map(({ element }) => element)),
  el("div", { class: "summary" }, total, scope, clear, orderMenu.element),
);
byId("search").addEventListener("input", ({ target }) => go({ q: target.value, pane: "list" }, "typing"));

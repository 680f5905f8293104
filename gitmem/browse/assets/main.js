// The frame of the page, and drawing its panes whenever the route changes.
import { byId, el, fill } from "./dom.js";
import { entityView } from "./entity.js";
import "./keys.js";
import { showList } from "./list.js";
import { memoryView } from "./memory.js";
import { clip, entityName, minute } from "./parts.js";
import { followRoute, go, route } from "./route.js";
import { wordsOf } from "./search.js";
import { data, entities, findMemory, memories } from "./store.js";
import { showTree } from "./tree.js";

const THEMES = ["auto", "light", "dark"];

const paneButtons = Object.entries({ tree: "Folders", list: "Memories", detail: "Details" }).map(([pane, label]) =>
  el("button", { type: "button", value: pane, click: () => go({ pane }) }, label),
);
let subject = null;

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = `Theme: ${theme}`;
}

const notOnThisPage = () =>
  el(
    "div",
    { class: "empty" },
    el("h2", {}, route.id ? "No such memory on this page" : "No such path on this page"),
    el("p", { class: "path" }, route.id || route.path),
    el("a", { href: "#" }, "Go to the start"),
  );

function showDetail(memory, entity) {
  const detail = byId("detail");
  const hadFocus = detail.contains(document.activeElement);
  fill(detail, el("article", {}, memory ? memoryView(memory) : entity ? entityView(entity) : notOnThisPage()));
  if (subject !== (memory ?? entity)) detail.scrollTop = 0;
  subject = memory ?? entity;
  if (hadFocus) detail.focus();
}

function show() {
  const memory = route.id ? findMemory(route.id) : null;
  const entity = route.id ? null : entities.get(route.path);
  document.body.dataset.pane = route.pane;
  for (const button of paneButtons) button.setAttribute("aria-pressed", button.value === route.pane);
  showTree();
  showList(memory);
  showDetail(memory, entity);
  const topic = memory ? clip(memory.summary, 60) : entity?.parent && entityName(entity);
  document.title = [topic, `${data.name} memory`].filter(Boolean).join(" · ");
}

/** In slices, so that the first search is as quick as the rest and no key waits meanwhile. */
function prepareSearch(from = 0) {
  memories.slice(from, from + 500).forEach(wordsOf);
  if (from < memories.length) setTimeout(prepareSearch, 0, from + 500);
}

fill(byId("home"), el("bdi", {}, data.name), el("span", { class: "quiet" }, " memory"));
fill(
  byId("taken"),
  el("bdi", { class: "path" }, [data.branch, data.commit].filter(Boolean).join(" @ ")),
  " ",
  el("span", {}, "as of ", minute(data.taken)),
);
fill(byId("panes"), paneButtons);
byId("private").hidden = !data.private;
byId("theme").addEventListener("click", () => {
  setTheme(THEMES[(THEMES.indexOf(document.documentElement.dataset.theme) + 1) % THEMES.length]);
});
setTheme("auto");
followRoute(show);
setTimeout(prepareSearch, 50);

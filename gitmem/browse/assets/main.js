// Drawing the panes whenever the route or the marks change.
import { showAnswerButton } from "./answer.js";
import { showQueueBar, verdictBar } from "./decide.js";
import { byId, el, fill, isShown } from "./dom.js";
import { entityView, hasOverview, tiles } from "./entity.js";
import "./keys.js";
import { found, listRows, showList, watchSelection } from "./list.js";
import { watchMarks } from "./marks.js";
import { memoryView } from "./memory.js";
import { clip, entityName, keyHint, minute, number } from "./parts.js";
import { followRoute, go, route } from "./route.js";
import { allCodeNames, wordsOf } from "./search.js";
import { data, entityNamed, findMemory, matters, queue, root } from "./store.js";
import { showTree, treeRows } from "./tree.js";
import { highlight } from "./words.js";

const paneButtons = Object.entries({ tree: "Code", list: "Memories", detail: "Details" }).map(([pane, label]) =>
  el("button", { type: "button", value: pane, click: () => go({ pane }) }, label),
);
let subject = null; // The memory or the entity in the details.
let drawnFor = null; // What the list had found when they were drawn.

const notOnThisPage = () =>
  el(
    "div",
    { class: "empty" },
    el("h2", {}, route.id ? "No such memory on this page" : "No such path on this page"),
    el("p", { class: "path" }, route.id || route.path),
    el("a", { href: "#" }, "Go to the start"),
  );

/** Marks what was searched for in a memory, and unfolds the earlier texts that have it. */
function showMatches(article) {
  for (const text of article.querySelectorAll(".statement, .note, .fields, .said")) highlight(text, found.terms);
  for (const folded of article.querySelectorAll(".history details:has(mark)"))
    folded.open = !article.querySelector(".note mark, .statement mark");
}

function drawDetail() {
  const detail = byId("detail");
  const hadFocus = detail.contains(document.activeElement);
  const isMemory = Boolean(route.id && subject);
  const article = el("article", {}, isMemory ? memoryView(subject) : subject ? entityView(subject) : notOnThisPage());
  // The verdicts come first for the Tab key, though they are drawn at the bottom.
  fill(detail, isMemory && verdictBar(subject), article);
  if (isMemory && found.terms.length) showMatches(article);
  if (hadFocus) detail.focus();
  drawnFor = found;
}

/** Brings the details in line with a new search. Of an overview, only the counts depend on that. */
function followList() {
  if (!hasOverview(subject)) return drawDetail();
  byId("detail").querySelector("section:has(.tiles)").replaceWith(tiles(subject));
  drawnFor = found;
}

function showDetail(next) {
  const isNew = next !== subject;
  subject = next;
  if (isNew || !next) drawDetail();
  else if (drawnFor !== found) followList();
  if (!isNew) return;
  byId("detail").scrollTop = 0;
  const match = byId("detail").querySelector("mark");
  if (match?.getBoundingClientRect().bottom > innerHeight * 0.7) match.scrollIntoView({ block: "center" });
}

/** Moves the focus to the pane that is shown, if what had it has just been hidden. */
function keepFocus(paneHasChanged) {
  const focused = document.activeElement;
  if (focused === document.body ? paneHasChanged : !isShown(focused)) byId(route.pane).focus();
}

function show() {
  const memory = route.id ? findMemory(route.id) : null;
  const entity = route.id ? null : entityNamed(route.path);
  const paneHasChanged = (document.body.dataset.pane ?? route.pane) !== route.pane;
  document.body.dataset.pane = route.pane;
  for (const button of paneButtons) button.setAttribute("aria-pressed", button.value === route.pane);
  paneButtons.at(-1).textContent = entity === root ? "Overview" : "Details";
  showTree();
  showList(memory);
  showQueueBar();
  showDetail(memory ?? entity);
  if (paneHasChanged && route.pane === "tree") treeRows.reveal();
  keepFocus(paneHasChanged);
  const topic = memory ? clip(memory.summary, 60) : entity?.parent && entityName(entity);
  document.title = [topic, `${data.name} memory`].filter(Boolean).join(" · ");
}

function showMarks(isTyping) {
  listRows.redraw();
  showQueueBar();
  showAnswerButton();
  if (!isTyping && route.id) drawDetail();
  keepFocus(true);
}

/** In slices, so that the first search is as quick as the rest and no key waits meanwhile. */
function prepareSearch(from = 0) {
  matters.slice(from, from + 1000).forEach(wordsOf);
  setTimeout(from < matters.length ? prepareSearch : allCodeNames, 0, from + 1000);
}

fill(byId("home"), el("bdi", {}, data.name), el("span", { class: "quiet" }, " memory"));
fill(
  byId("taken"),
  el("bdi", { class: "path" }, [data.branch, data.commit].filter(Boolean).join(" @ ")),
  " ",
  el("span", {}, "as of ", minute(data.taken)),
);
fill(byId("panes"), paneButtons);
fill(byId("start-review"), `Review ${number(queue.length)} `, keyHint("q"));
byId("start-review").hidden = queue.length === 0;
byId("private").hidden = !data.private;
watchMarks(showMarks);
watchSelection(showQueueBar);
followRoute(show);
showAnswerButton();
setTimeout(prepareSearch);

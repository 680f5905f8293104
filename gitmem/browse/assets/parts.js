// Small pieces that several panes show.
import { el, svg } from "./dom.js";
import { warningGuards } from "./guards.js";
import { UNFILTERED, address } from "./route.js";
import { FLAGS } from "./search.js";
import { memoryById, root } from "./store.js";

export const short = (id) => id.slice(0, 8);
export const number = new Intl.NumberFormat("en").format;
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const capital = (word) => word[0].toUpperCase() + word.slice(1);
export const kindOf = (memory) => (memory.outcome ? `${memory.outcome} attempt` : memory.kind);

export function clip(text, limit) {
  const letters = [...text.slice(0, 2 * limit + 2)];
  return letters.length > limit
    ? `${letters
        .slice(0, limit - 1)
        .join("")
        .replace(/ \S{0,12}$/, "")}…`
    : text;
}

const DAY = new Intl.DateTimeFormat("en", { dateStyle: "medium" });
const MINUTE = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });

// Another clone may have stored a time that Python reads and JavaScript does not.
const moment = (format, time) =>
  el("time", { datetime: time, title: time }, Number.isNaN(Date.parse(time)) ? time : format.format(Date.parse(time)));

export const day = (time) => moment(DAY, time);
export const minute = (time) => moment(MINUTE, time);

export const person = (author) => el("bdi", { title: author }, author.split(" <")[0] || author);

// Each state has a shape of its own, so that none depends on its colour.
const SHAPES = {
  fresh: "M6 2a4 4 0 1 0 0 8 4 4 0 0 0 0-8z",
  stale: "M6 1.5 11 10.5H1z",
  missing: "M6 2.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7z",
  elsewhere: "M6 1 11 6 6 11 1 6z",
  proposed: "M6 1.5v9M1.5 6h9",
  retired: "M2.5 2.5l7 7m0-7-7 7",
};

export const glyph = (state) =>
  svg("svg", { class: `glyph ${state}`, viewBox: "0 0 12 12", "aria-hidden": true }, svg("path", { d: SHAPES[state] }));

export const badge = (state, text = capital(state)) => el("span", { class: `badge ${state}` }, glyph(state), text);

/** A memory's state. A stale one is called by its worse doubt, if it has that. */
export const stateBadge = ({ state, doubt }) => badge(state, capital(doubt === "contradicted" ? doubt : state));

const UNFLAGGED = ["contradicted", "inferred"]; // These are said elsewhere.

const needsALook = (memory, flag) => flag === "conflict" || (flag === "guard" && warningGuards(memory).length > 0);

export const flags = (memory) =>
  [...FLAGS]
    .filter(([name, has]) => has(memory) && !UNFLAGGED.includes(name))
    .map(([name]) => el("span", { class: needsALook(memory, name) ? "flag warning" : "flag" }, name));

/** How many memories are on an entity or in it. */
export function countsOf({ memories: { fresh, stale } }) {
  return [fresh > 0 && badge("fresh", `${number(fresh)} fresh`), stale > 0 && badge("stale", `${number(stale)} stale`)];
}

/** The shares of an entity's files that have stale memory, only fresh memory, and none. */
export function coverageBar(entity) {
  const parts = ["stale", "fresh", "missing"].filter((state) => entity.files[state]);
  const segments = parts.map((state) => {
    const segment = el("span", { class: state });
    segment.style.flexGrow = entity.files[state];
    return segment;
  });
  return el("span", { class: "bar", "aria-hidden": true }, segments);
}

export const memoryAddress = (id) => address({ id, pane: "detail" });
export const entityAddress = (entity) => address({ ...UNFILTERED, path: entity.name, id: "", pane: "detail" });
export const filterAddress = (filter) => address({ ...UNFILTERED, ...filter, id: "", pane: "list" });

export const entityName = (entity) => (entity === root ? root.label : entity.name);

/** A path that wraps between its parts, rather than in the middle of a name. */
const breakable = (path) => path.split(/(?<=\/|::)/).map((part, at) => [at > 0 && el("wbr"), part]);

export const entityLink = (entity, text = entityName(entity)) =>
  el("a", { class: "path", href: entityAddress(entity) }, breakable(text));

export function memoryLink(id, most = 140) {
  const memory = memoryById.get(id);
  if (!memory) return el("span", { class: "quiet" }, `memory ${short(id)}, which is not on this page`);
  return el("a", { href: memoryAddress(id) }, el("bdi", {}, prose(clip(memory.summary, most))));
}

/** What stands for a memory in the list. A relation quotes the memories at its ends, where its text has their ids. */
export function headline({ link, summary }) {
  const end = (name) => (memoryById.has(name) ? `“${clip(memoryById.get(name).summary, 48)}”` : clip(name, 200));
  return link ? `${end(link.source)} ${link.type} ${end(link.target)}` : clip(summary, 300);
}

/** A user's text. Backticks mark code; nothing else in it has any effect. */
export const prose = (text) =>
  text.split(/(?<!`)`([^`\n]+)`(?!`)/).map((part, at) => (at % 2 ? el("code", {}, part) : part));

/** The elements for a tree that markdown.py made. */
export function rendered(node) {
  if (typeof node === "string") return node;
  const [tag, attributes, ...children] = node;
  const element = el(tag, attributes, children.map(rendered));
  return tag === "table" ? el("div", { class: "sideways" }, element) : element;
}

export const section = (title, ...body) => el("section", {}, el("h3", { class: "label" }, title), body);

/** Puts a text on the clipboard. Where that is refused, it selects an element that shows the text instead. */
export async function copy(text, shownIn) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    getSelection().selectAllChildren(shownIn);
    return document.execCommand("copy");
  }
}

/** A command that a click or Enter copies. It never holds a user's text, so it is safe to paste into a shell. */
export function command(text) {
  const button = el("button", { type: "button", class: "command", title: "Copy", click }, text);
  async function click() {
    button.classList.toggle("copied", await copy(text, button));
    setTimeout(() => button.classList.remove("copied"), 1500);
  }
  return button;
}

export const keyHint = (key) => el("kbd", { "aria-hidden": true }, key);

/** A list that starts with a few of its items, and has a button for more. */
export function growingList(attributes, items, draw, first = 25) {
  const list = el("ul", attributes);
  const more = el("button", { type: "button", class: "more", click: grow });
  function grow() {
    const hadFocus = document.activeElement === more;
    const added = items
      .slice(list.children.length, list.children.length + (list.children.length ? 25 : first))
      .map(draw);
    list.append(...added);
    if (hadFocus) added[0].querySelector("a")?.focus();
    const left = items.length - list.children.length;
    more.textContent = `Show more (${number(left)} left)`;
    more.hidden = left === 0;
  }
  grow();
  return [list, more];
}

/** What a verdict is called for this memory or proposal. */
export function verdictName({ state, action }, verdict) {
  if (action === "forget" && verdict === "holds") return "Accept retiring";
  const own = { proposed: { holds: "Accept", retire: "Reject" }, retired: { holds: "Restore" } }[state];
  return own?.[verdict] ?? capital(verdict);
}

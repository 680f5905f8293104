// All of one memory, or of one proposal.
import { editorFor, startRevising } from "./decide.js";
import { el } from "./dom.js";
import { changeSections, decidingSection, doubtOf } from "./evidence.js";
import { widenButton } from "./frame.js";
import { guardSections } from "./guards.js";
import { historySection } from "./history.js";
import {
  command,
  entityLink,
  filterAddress,
  flags,
  kindOf,
  memoryLink,
  person,
  prose,
  rendered,
  section,
  short,
  stateBadge,
} from "./parts.js";
import { endLink, relationsSection } from "./relations.js";
import { rewording } from "./rewording.js";
import { address } from "./route.js";
import { memoryById, queue } from "./store.js";

const LONG_TEXT = 1500; // Characters.
const BASES = { cited: "Cited by its author", inferred: "Inferred by gitmem from the text" };

function statement({ link, text, blocks }) {
  if (link) return el("h2", { class: "statement" }, endLink(link.source), ` ${link.type} `, endLink(link.target));
  if (blocks) return el("div", { class: "note" }, blocks.map(rendered));
  return el("h2", { class: text.length > 200 ? "statement long" : "statement" }, prose(text));
}

function absence({ state, orphan, branch, history }) {
  const origin = branch ? ["branch ", el("bdi", { class: "path" }, branch)] : "a detached HEAD";
  if (!history.length && state !== "proposed") return "It has no allowed signature, so it is held back.";
  if (orphan) return ["From ", origin, ", which is not known to be merged."];
  return state === "elsewhere" && ["From ", origin, ". Its work is not in this checkout."];
}

function basisOf({ basis, unchecked, offered }) {
  if (offered) return ["None, but it seems to be about ", el("span", { class: "path" }, offered.join(", "))];
  return unchecked ? ["None: no code can show it to be false"] : basis ? [BASES[basis]] : [];
}

function linesOf({ lines, change } = {}) {
  if (!lines) return null;
  const noun = /\D/.test(lines.join()) ? "lines" : "line";
  return ` ${change ? "was\u00a0" : ""}${noun}\u00a0${lines.join(", ")}`;
}

function placeItem(place, evidence) {
  const name = evidence && place.entity.form === "file" ? evidence.name : place.name;
  const withoutLines = (spec) => spec.replace(/:[\d-]+$/, "");
  const hasMoved = evidence?.was && withoutLines(evidence.was) !== withoutLines(evidence.name);
  const remarks = [name === place.name && linesOf(evidence), hasMoved && ` moved from ${evidence.was}`];
  return el("div", {}, entityLink(place.entity, name), el("span", { class: "quiet" }, remarks));
}

function fields(memory) {
  const places = memory.places.map((place, at) => placeItem(place, memory.on[at]));
  const [author, reviser] = memory.authors.map((one) => el("a", { href: filterAddress({ author: one }) }, person(one)));
  const writtenVia = memory.history[0]?.via;
  const rows = [
    ["Why", memory.why ? [el("div", { class: "why" }, prose(memory.why))] : []],
    ["On", places.slice(0, memory.on.length)],
    ["About", places.length || memory.link ? places.slice(memory.on.length) : ["The whole project"]],
    ["Basis", basisOf(memory)],
    ["Tags", memory.tags.map((tag) => el("a", { class: "tag", href: filterAddress({ tag }) }, tag))],
    ["Author", author ? [author, writtenVia && ` (${writtenVia})`, reviser && [", revised by ", reviser]] : []],
    ["From", memory.state === "proposed" ? [el("bdi", {}, memory.source ?? "An agent")] : []],
  ];
  const given = rows.filter(([, values]) => values.length);
  return el(
    "dl",
    { class: "fields" },
    given.map(([name, values]) => [el("dt", {}, name), el("dd", {}, values)]),
  );
}

function proposalSections({ action, target, text, quotation }) {
  const old = memoryById.get(target);
  return [
    old && section(action === "forget" ? "It would retire" : "It would revise", el("p", {}, memoryLink(target))),
    old && action === "revise" && old.text !== text && rewording(old.text, text),
    quotation && section("What was said", el("blockquote", { class: "said" }, quotation)),
  ];
}

function conflictItem(memory, { id, text, author, reason }) {
  if (reason === "retirement") return el("li", {}, person(author), " forgot it meanwhile");
  if (id !== memory.id) return el("li", {}, memoryLink(id), el("span", { class: "quiet" }, " by ", person(author)));
  const take = el("button", { type: "button", click: () => startRevising(memory, text) }, "Take this text");
  return el("li", {}, person(author), " revised it meanwhile:", rewording(memory.text, text), !memory.key && take);
}

function overlaps(memory) {
  const conflicts = memory.conflicts.map((conflict) => conflictItem(memory, conflict));
  const duplicates = memory.duplicates.map((id) => {
    const merge = [
      "To keep that one, with the code of both: ",
      command(`git mem merge ${short(id)} ${short(memory.id)}`),
    ];
    return el("li", {}, memoryLink(id), memoryById.get(id)?.state === "fresh" && el("p", { class: "quiet" }, merge));
  });
  const proposals = queue
    .filter(({ target }) => target === memory.id)
    .map(({ id, action }) => el("li", {}, `To ${action}: `, memoryLink(id)));
  const lists = { "Conflicts with": conflicts, "Says nearly the same as": duplicates, "Proposed changes": proposals };
  return Object.entries(lists).map(
    ([title, items]) => items.length > 0 && section(title, el("ul", { class: "relations" }, items)),
  );
}

export function memoryView(memory) {
  const remark = absence(memory);
  const aboutIt = [
    editorFor(memory),
    doubtOf(memory),
    remark && el("p", { class: "quiet" }, remark),
    proposalSections(memory),
    overlaps(memory),
    guardSections(memory),
    changeSections(memory),
    fields(memory),
  ];
  const history = historySection(memory);
  const click = () => history.scrollIntoView();
  const toHistory =
    memory.history.length > 1 && el("button", { type: "button", class: "plain more", click }, "Go to its history");
  return [
    el(
      "header",
      {},
      stateBadge(memory),
      el("span", { class: "kind" }, kindOf(memory)),
      flags(memory),
      el("code", { class: "id", title: memory.id }, short(memory.id)),
      widenButton(),
      el("a", { class: "close", href: address({ id: "", pane: "list" }), "aria-label": "Close this memory" }, "×"),
    ),
    // Below a long text, the rest would be out of sight.
    memory.text.length > LONG_TEXT ? [aboutIt, toHistory, statement(memory)] : [statement(memory), aboutIt],
    decidingSection(memory),
    relationsSection(memory.id, (end) => end === memory.id),
    history,
  ];
}

// All of one memory.
import { historySection, staleSection } from "./changes.js";
import { el } from "./dom.js";
import {
  badge, command, entityLink, filterAddress, flags, kindOf, memoryLink, person, prose, section, short,
} from "./parts.js";
import { endLink, relationsSection } from "./relations.js";
import { address } from "./route.js";

function statement({ link, text, kind }) {
  if (link) return el("h2", { class: "statement" }, endLink(link.source), ` ${link.type} `, endLink(link.target));
  return kind === "note" ? el("div", { class: "note" }, prose(text)) : el("h2", { class: "statement" }, prose(text));
}

function absence({ state, orphan, branch, history }) {
  const origin = branch ? ["branch ", el("bdi", { class: "path" }, branch)] : "a detached HEAD";
  if (!history.length) return "It has no allowed signature, so it is held back.";
  if (orphan) return ["From ", origin, ", which is not known to be merged."];
  return state === "elsewhere" && ["From ", origin, ". Its work is not in this checkout."];
}

function fields(memory) {
  const places = memory.places.map((place, at) => {
    const evidence = memory.on[at];
    const was = evidence?.was && el("span", { class: "quiet" }, " moved from ", evidence.was);
    return el("div", {}, entityLink(place.entity, evidence?.name ?? place.name), was);
  });
  const rows = [
    ["Why", memory.why ? [el("div", { class: "why" }, prose(memory.why))] : []],
    ["On", places.slice(0, memory.on.length)],
    ["About", places.length || memory.link ? places.slice(memory.on.length) : ["The whole project"]],
    ["Tags", memory.tags.map((tag) => el("a", { class: "tag", href: filterAddress({ tag }) }, tag))],
    ["Author", [el("a", { href: filterAddress({ author: memory.author }) }, person(memory.author))]],
  ];
  const given = rows.filter(([, values]) => values.length);
  return el("dl", { class: "fields" }, given.map(([name, values]) => [el("dt", {}, name), el("dd", {}, values)]));
}

function overlaps(memory) {
  const conflicts = memory.conflicts.map(({ id, text, author, reason }) => {
    if (reason === "retirement") return el("li", {}, person(author), " forgot it meanwhile");
    if (id === memory.id) return el("li", {}, person(author), " revised it meanwhile: ", el("bdi", {}, text));
    return el("li", {}, memoryLink(id), el("span", { class: "quiet" }, " by ", person(author)));
  });
  const duplicates = memory.duplicates.map((id) => el("li", {}, memoryLink(id)));
  return [
    conflicts.length > 0 && section("Conflicts with", el("ul", { class: "relations" }, conflicts)),
    duplicates.length > 0 && section("Says nearly the same as", el("ul", { class: "relations" }, duplicates)),
  ];
}

// Only ids go into these commands, so that pasting one into a shell is safe.
function nextSteps(memory) {
  const id = short(memory.id);
  const steps = [];
  if (memory.conflicts.length || memory.unsigned.length) steps.push(["To decide", "git mem review"]);
  else if (memory.state === "stale") {
    steps.push(["Still true", `git mem confirm ${id}`]);
    if (!memory.link && !memory.key) steps.push(["Partly true", `git mem revise ${id} "..."`]);
    steps.push(["No longer true", `git mem forget ${id}`]);
  } else if (memory.orphan) steps.push(["To adopt it", `git mem confirm ${id}`]);
  else if (memory.state === "retired") steps.push(["To restore it", `git mem confirm ${id}`]);
  else if (memory.duplicates.length) steps.push(["To merge", `git mem merge ${short(memory.duplicates[0])} ${id}`]);
  const rows = steps.map(([label, text]) => [el("dt", {}, label), el("dd", {}, command(text))]);
  return steps.length > 0 && el("dl", { class: "fields steps" }, rows);
}

export function memoryView(memory) {
  const remark = absence(memory);
  return [
    el(
      "header",
      {},
      badge(memory.state),
      el("span", { class: "kind" }, kindOf(memory)),
      flags(memory),
      el("code", { class: "id", title: memory.id }, short(memory.id)),
      el("a", { class: "close", href: address({ id: "", pane: "list" }), "aria-label": "Close this memory" }, "×"),
    ),
    statement(memory),
    remark && el("p", { class: "quiet" }, remark),
    fields(memory),
    staleSection(memory),
    overlaps(memory),
    nextSteps(memory),
    relationsSection(memory.id, (end) => end === memory.id),
    historySection(memory),
  ];
}

// Giving verdicts: the bar under a memory, the editor for its text, and the bar for several memories at once.
import { byId, el, fill } from "./dom.js";
import { hasLostCode } from "./evidence.js";
import { warningGuards } from "./guards.js";
import { found, select, selected } from "./list.js";
import { draftOf, hasRivalVersions, isSettled, markOf, obstacleOf, setMarks, verdictsFor } from "./marks.js";
import { command, keyHint, number, short, verdictName } from "./parts.js";
import { go, route } from "./route.js";
import { QUEUE } from "./search.js";
import { findMemory } from "./store.js";

const VERDICT_KEYS = { holds: "h", revise: "r", retire: "f" };
const COMMANDS = { holds: "confirm", revise: "revise", retire: "forget" };

function meaningOfHolds(memory) {
  const { state, unsigned, history, conflicts } = memory;
  if (unsigned.length)
    return history.length ? "Keep it, and turn down the unsigned change" : "Vouch for this unsigned text";
  if (hasRivalVersions(memory)) return "Keep this version, and not its rival";
  if (warningGuards(memory).length) return "True, and enforce what it forbids";
  if (hasLostCode(memory)) return "True, though code that it rested on is gone";
  if (state === "retired") return "Serve it again";
  if (memory.offered) return "True: tie it to the code that was found";
  if (memory.orphan) return "Adopt it on this branch";
  if (conflicts.length) return memory.key ? "This value is right. Retire the other" : "True. Mark the other one too";
  return "Still true of today's code";
}

function meaningOf(memory, verdict) {
  if (verdict === "revise")
    return memory.state === "proposed" ? "Save it in your own words" : "Partly true: edit its text";
  if (memory.state !== "proposed")
    return verdict === "holds" ? meaningOfHolds(memory) : "No longer true. Stop serving it";
  if (verdict === "retire") return "Drop the proposal";
  return { add: "Save it as a memory", revise: "Make this change", forget: "Retire that memory" }[memory.action];
}

/** The command that does the same at once, if there is a simple one. */
function commandFor(memory, verdict) {
  if (memory.state === "proposed") return null;
  const needsReview = verdict === "holds" && (memory.conflicts.length || memory.unsigned.length);
  return command(needsReview ? "git mem review" : `git mem ${COMMANDS[verdict]} ${short(memory.id)}`);
}

/** In the queue, opens the next memory that has no verdict yet. */
function goOn(memory) {
  if (route.state !== QUEUE) return;
  const listed = found.hits.map((hit) => hit.memory);
  const at = listed.indexOf(memory);
  const next = [...listed.slice(at + 1), ...listed.slice(0, at + 1)].find((one) => !isSettled(one));
  if (next) go({ id: next.id }, "list");
}

/** Opens the editor on a memory's text, or on another text that is to replace it. */
export function startRevising(memory, text) {
  go({ id: memory.id, pane: "detail" }, "list");
  setMarks([memory], text ? { verdict: "revise", text } : { verdict: "revise" });
  const editor = byId("editor");
  const caret = memory.blocks ? 0 : editor.value.length;
  editor.setSelectionRange(caret, caret);
  editor.focus();
  editor.scrollIntoView({ block: "nearest" });
}

function decideOne(memory, verdict) {
  if (verdict && !verdictsFor(memory).includes(verdict)) return;
  if (verdict === "revise") return startRevising(memory);
  setMarks([memory], { verdict });
  if (verdict) goOn(memory);
}

/** Marks the selected memories, or else the one that is open. A verdict of null takes the marks off. */
export function decide(verdict) {
  if (selected.size && verdict !== "revise") {
    const fitting = [...selected].filter((memory) => !verdict || verdictsFor(memory).includes(verdict));
    select(fitting, false); // Those that cannot take this verdict stay selected.
    return setMarks(fitting, { verdict });
  }
  const open = route.id && findMemory(route.id);
  if (open) decideOne(open, verdict);
}

export function finishEditing() {
  const memory = findMemory(route.id);
  byId("detail").focus();
  if (isSettled(memory)) goOn(memory);
}

/** The field for what a mark needs: the new text, or the reason for retiring. */
export function editorFor(memory) {
  const mark = markOf(memory);
  const type =
    (field) =>
    ({ target }) =>
      setMarks([memory], { [field]: target.value }, { isTyping: true });
  if (mark?.verdict === "retire" && memory.state !== "proposed") {
    const field = el("input", { id: "reason", type: "text", maxlength: 1000, value: mark.why, input: type("why") });
    return el("label", { class: "editing" }, "Why it no longer holds (optional)", field);
  }
  if (mark?.verdict !== "revise") {
    const isOutdated = !mark && draftOf(memory) !== undefined;
    return isOutdated && el("p", { class: "quiet" }, "A text that you began is kept. Choose Revise to see it.");
  }
  const text = draftOf(memory) ?? memory.text;
  const rows = Math.min(20, Math.max(3, text.split("\n").length, Math.ceil(text.length / 55)));
  const editor = el("textarea", { id: "editor", rows, input: type("text") }, text);
  const obstacle = el("span", { class: "obstacle", role: "status" }, obstacleOf(memory));
  editor.addEventListener("input", () => fill(obstacle, obstacleOf(memory)));
  const done = el("button", { type: "button", click: finishEditing }, "Done ", keyHint("Ctrl+Enter"));
  return el(
    "div",
    { class: "editing" },
    el("label", { for: "editor" }, "New text"),
    editor,
    el("p", {}, obstacle, done),
  );
}

export function verdictBar(memory) {
  const chosen = markOf(memory)?.verdict;
  const choices = verdictsFor(memory).map((verdict) => {
    const click = () => decideOne(memory, verdict === chosen ? null : verdict);
    const attributes = { type: "button", class: `verdict ${verdict}`, "aria-pressed": verdict === chosen, click };
    return el(
      "div",
      {},
      el("button", attributes, verdictName(memory, verdict), " ", keyHint(VERDICT_KEYS[verdict])),
      el("p", {}, meaningOf(memory, verdict)),
      commandFor(memory, verdict),
    );
  });
  const orCommand = memory.state !== "proposed" && " Or copy a command, which acts at once.";
  const hint = ["A mark changes nothing until you save your answer.", orCommand];
  const isAsked = memory.turn || chosen || memory.state === "retired";
  const attributes = { id: "decide", class: isAsked ? null : "unasked", role: "group", "aria-label": "Decide" };
  return choices.length > 0 && el("div", attributes, choices, el("p", { class: "hint" }, hint));
}

export const selectAll = () =>
  select(
    found.hits.map((hit) => hit.memory),
    selected.size < found.hits.length,
  );

const allBox = el("input", { type: "checkbox", "aria-label": "Select all", change: selectAll });
const progress = el("span", { id: "progress", role: "status" });
const bulkButtons = [
  ["holds", "Holds"],
  ["retire", "Retire"],
  [null, "Unmark"],
].map(([verdict, name]) => el("button", { type: "button", click: () => decide(verdict) }, name));

export function showQueueBar() {
  byId("queue-bar").hidden = route.state !== QUEUE || !found.hits.length;
  if (byId("queue-bar").hidden) return;
  const settled = found.hits.filter((hit) => isSettled(hit.memory)).length;
  const marked =
    settled === found.hits.length
      ? "All are marked. Now save your answer"
      : `${number(settled)} of ${number(found.hits.length)} marked`;
  progress.textContent = selected.size ? `${number(selected.size)} selected` : marked;
  allBox.checked = selected.size === found.hits.length;
  allBox.indeterminate = selected.size > 0 && !allBox.checked;
  for (const button of bulkButtons) button.hidden = !selected.size;
}

fill(byId("queue-bar"), allBox, progress, bulkButtons);

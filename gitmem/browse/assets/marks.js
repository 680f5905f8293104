// The reader's verdicts. They change nothing until `git mem review --answers` gets them.
// A mark has a `verdict`, perhaps a `text` and a `why`, and the `stamp` of the memory and code that it was made for.
import { faultOf } from "./relations.js";
import { save, saved, savedUnder } from "./saved.js";
import { data, isGone, matters, memoryById } from "./store.js";

const MARK_KEYS = `mark:${data.workTree}:`;

const marks = new Map(); // By id. Those made on an earlier page may have another stamp.
let onMarks = () => {};
export let areMarksKept = true;

function loadMarks() {
  marks.clear();
  for (const id of savedUnder(MARK_KEYS)) {
    const mark = saved(MARK_KEYS + id);
    if (memoryById.has(id)) marks.set(id, mark);
    // It was a proposal that has been decided, or a memory that was purged.
    else if (mark?.taken < data.taken && (data.private || !mark.private)) save(MARK_KEYS + id, null);
  }
}

/** The mark of a memory, unless that or its code has changed since. An answer that was stored changes it too. */
export function markOf(memory) {
  const mark = marks.get(memory.id);
  return mark?.stamp === memory.stamp && mark.verdict ? mark : null;
}

/** The new text that was typed for a memory and is not stored yet, even if it was for other code. */
export function draftOf(memory) {
  const mark = marks.get(memory.id);
  if (mark?.stamp === memory.stamp) return mark.text;
  const wasStored = [memory, ...memory.history].some(({ text }) => text === mark?.text?.trim());
  return mark?.verdict === "revise" && !wasStored ? mark.text : undefined;
}

export const hasRivalVersions = (memory) => memory.conflicts.some(({ id }) => id === memory.id);

/** The verdicts that can be carried out for a memory or a proposal. */
export function verdictsFor(memory) {
  const { state, link, key, places, unsigned } = memory;
  if (state === "proposed") return memory.action === "forget" ? ["holds", "retire"] : ["holds", "revise", "retire"];
  if (state === "elsewhere" && !memory.turn) return [];
  const isStatement = !link && !key;
  const ends = link ? [link.source, link.target] : [];
  const isBroken = places.some(({ entity }) => isGone(entity)) || memory.missing.length > 0;
  const canStand =
    isStatement || !(isBroken || hasRivalVersions(memory) || (state === "retired" && ends.some(faultOf)));
  return [
    canStand && (memory.turn || state === "retired") && "holds",
    isStatement && "revise",
    (state !== "retired" || unsigned.length > 0) && "retire",
  ].filter(Boolean);
}

/** Changes the marks of some memories. With `isTyping`, the field that has the focus is left in place. */
export function setMarks(memories, changes, { isTyping = false } = {}) {
  for (const memory of memories) {
    const made = { stamp: memory.stamp, taken: data.taken, private: memory.private };
    const mark = { ...markOf(memory), text: draftOf(memory), ...changes, ...made };
    const isEmpty = !mark.verdict && mark.text === undefined;
    marks.set(memory.id, isEmpty ? null : mark);
    areMarksKept = save(MARK_KEYS + memory.id, isEmpty ? null : mark);
  }
  onMarks(isTyping);
}

/** Why a mark cannot go into the answer yet, or null. */
export function obstacleOf(memory) {
  const mark = markOf(memory);
  if (mark?.verdict !== "revise") return null;
  const text = (mark.text ?? memory.text).trim();
  if (text === memory.text) return "The text is still the same";
  if (!/[\p{L}\p{N}]/u.test(text)) return "The text has no words";
  const excess =
    memory.kind === "note" ? new Blob([text]).size - data.limits.note : [...text].length - data.limits.text;
  return excess > 0 ? `The text is ${excess} characters too long` : null;
}

export const isSettled = (memory) => markOf(memory) !== null && !obstacleOf(memory);

export const markedMatters = () =>
  marks.size ? matters.filter(markOf).sort((a, b) => (a.turn ?? 0) - (b.turn ?? 0)) : [];

export function watchMarks(listener) {
  onMarks = listener;
  // Another tab of the page has changed them.
  addEventListener("storage", ({ key }) => {
    if (key !== null && !key.includes(MARK_KEYS)) return;
    loadMarks();
    listener(false);
  });
  addEventListener("beforeunload", (event) => areMarksKept || !markedMatters().length || event.preventDefault());
}

loadMarks();

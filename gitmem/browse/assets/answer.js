// Turning the marks into one answer for `git mem review --answers`. It reaches that as a file or on stdin.
import { byId, el, fill } from "./dom.js";
import { warningGuards } from "./guards.js";
import { areMarksKept, isSettled, markOf, markedMatters, obstacleOf, setMarks } from "./marks.js";
import {
  capital,
  clip,
  command,
  copy,
  counted,
  growingList,
  keyHint,
  memoryLink,
  number,
  prose,
  verdictName,
} from "./parts.js";

const LONGEST_PASTED_LINE = 1000; // In bytes. Some terminals take no more.

function itemFor(memory) {
  const { verdict, text, why } = markOf(memory);
  const given = { revise: { text }, retire: { why: why?.trim() || undefined } }[verdict];
  return { id: memory.id, verdict, ...given, via: "human", stamp: memory.stamp };
}

/** JSON with an item on each line. What a shell would expand is escaped, in case it is pasted there by mistake. */
function answerText(memories) {
  const escaped = (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`;
  const lines = memories.map((memory) => JSON.stringify(itemFor(memory)).replace(/[`$!]/g, escaped));
  return `[${lines.join(",\n ")}]\n`;
}

function saveAnswer(text, next) {
  // A name of its own each time, or the browser would number it and the command would read an older one.
  const name = `gitmem-answer-${new Date().toISOString().replace(/\D/g, "").slice(0, 14)}.json`;
  el("a", { href: URL.createObjectURL(new Blob([text], { type: "application/json" })), download: name }).click();
  fill(
    next,
    el(
      "p",
      {},
      "Now run this in the repository, with the folder that your browser saves to. It shows a summary and asks.",
    ),
    command(`git mem review --answers ~/Downloads/${name}`),
  );
}

async function copyAnswer(text, next, shownIn) {
  const fits = text.split("\n").every((line) => new Blob([line]).size <= LONGEST_PASTED_LINE);
  shownIn.closest("details").open = true;
  const isCopied = await copy(text, shownIn);
  shownIn.closest("details").open = !isCopied;
  fill(
    next,
    el(
      "p",
      {},
      isCopied ? "Copied. " : "Copy the answer from below. ",
      fits
        ? "Type this in the repository, paste, and press Ctrl+D:"
        : "It is too long for a terminal, so paste it into a file, and run:",
    ),
    el("code", {}, fits ? "git mem review --answers - --yes" : "git mem review --answers FILE"),
  );
}

function answerItem(memory) {
  const obstacle = obstacleOf(memory);
  const { verdict, text } = markOf(memory);
  const enforced = verdict === "holds" ? warningGuards(memory) : [];
  const guards = enforced.map((guard) => el("p", {}, "Will forbid: ", el("code", {}, guard.text)));
  const newText = verdict === "revise" && !obstacle && el("p", {}, "Now: ", el("bdi", {}, prose(clip(text, 300))));
  return el(
    "li",
    {},
    el("span", { class: `flag verdict ${obstacle ? "unfinished" : verdict}` }, verdictName(memory, verdict)),
    el(
      "div",
      {},
      obstacle && el("span", { class: "obstacle" }, `Left out. ${obstacle}: `),
      memoryLink(memory.id),
      newText,
      guards,
    ),
  );
}

function tallyOf(memories) {
  const counts = new Map();
  for (const memory of memories) {
    const name = verdictName(memory, markOf(memory).verdict).toLowerCase();
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return [...counts].map(([name, count]) => `${capital(name)}: ${number(count)}`).join(" · ");
}

export function openAnswer() {
  const marked = markedMatters();
  if (!marked.length) return;
  const settled = marked.filter(isSettled);
  const text = answerText(settled);
  const next = el("div", { id: "next-step", role: "status" });
  const shown = el("pre", { id: "answer-text" }, text);
  const button = (label, click, attributes) => el("button", { type: "button", click, ...attributes }, label);
  const disabled = settled.length ? null : "";
  function discard({ target }) {
    if (!target.classList.contains("sure"))
      return Object.assign(target, { className: "sure", textContent: `Discard ${counted(marked.length, "mark")}?` });
    byId("answer").close();
    setMarks(marked, { verdict: null, text: undefined });
  }
  fill(
    byId("answer"),
    el("h2", { id: "answer-title" }, "Your answer"),
    el("p", {}, tallyOf(settled)),
    el(
      "p",
      { class: "quiet" },
      "Nothing is stored until you give it to gitmem. Then write this page again, and the marks are gone.",
    ),
    !areMarksKept &&
      el("p", { class: "obstacle" }, "This browser keeps nothing for the page, so a reload would lose the marks."),
    el(
      "p",
      { class: "actions" },
      button("Save as a file", () => saveAnswer(text, next), { class: "primary", autofocus: "", disabled }),
      button("Copy", () => copyAnswer(text, next, shown), { disabled }),
      button("Discard", discard),
      button("Close", () => byId("answer").close()),
    ),
    next,
    growingList({ class: "answered" }, [...marked.filter(obstacleOf), ...settled], answerItem, 6),
    el("details", {}, el("summary", {}, "As JSON"), shown),
  );
  byId("answer").showModal();
}

export function showAnswerButton() {
  const count = markedMatters().length;
  byId("show-answer").hidden = count === 0;
  fill(byId("show-answer"), `Save answer (${number(count)}) `, keyHint("e"));
}

byId("show-answer").addEventListener("click", openAnswer);
byId("answer").addEventListener("click", ({ target }) => target.closest("a") && byId("answer").close());

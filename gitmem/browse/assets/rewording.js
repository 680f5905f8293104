// The difference between two wordings of a text, for a person to read.
import { el } from "./dom.js";
import { counted } from "./parts.js";

const MOST_COMPARED = 30e6; // Pairs of lines or words. Beyond this, the whole middle counts as changed.
const LEAST_KEPT = 0.35; // With less in common than this share, old and new read better apart.
const CONTEXT_LINES = 2;

/** For each pair of positions, the length of the longest common subsequence from there on. */
function commonLengths(old, now) {
  const lengths = Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    const [row, below] = [lengths[i], lengths[i + 1]];
    for (let j = now.length - 1; j >= 0; j--)
      row[j] = old[i] === now[j] ? below[j + 1] + 1 : Math.max(below[j], row[j + 1]);
  }
  return lengths;
}

/** Two lists as runs that are by turns `{ kept }` and `{ removed, added }`. */
function runsOf(before, after) {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (tail < most - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [old, now] = [before, after].map((items) => items.slice(head, items.length - tail));
  const lengths = old.length * now.length <= MOST_COMPARED ? commonLengths(old, now) : null;

  const runs = [{ kept: before.slice(0, head) }];
  function put(side, item) {
    if (!runs.at(-1)[side]) runs.push(side === "kept" ? { kept: [] } : { removed: [], added: [] });
    runs.at(-1)[side].push(item);
  }
  for (let [i, j] = [0, 0]; i < old.length || j < now.length;) {
    const hasOld = i < old.length;
    if (lengths && hasOld && old[i] === now[j]) {
      put("kept", old[i++]);
      j++;
    } else if (hasOld && (j === now.length || !lengths || lengths[i + 1][j] >= lengths[i][j + 1])) {
      put("removed", old[i++]);
    } else {
      put("added", now[j++]);
    }
  }
  for (const item of before.slice(before.length - tail)) put("kept", item);
  return runs;
}

/** The runs, with changes made one where only white space stands between them. */
function joinedRuns(before, after) {
  const joined = [];
  runsOf(before, after).forEach((run, at, runs) => {
    const isGap = run.kept && at > 0 && at < runs.length - 1 && !run.kept.join("").trim();
    const last = joined.at(-1);
    if (!last?.added || (run.kept && !isGap)) return joined.push(run);
    last.removed = last.removed.concat(run.kept ?? run.removed);
    last.added = last.added.concat(run.kept ?? run.added);
  });
  return joined;
}

const wordRuns = (before, after) =>
  joinedRuns(...[before, after].map((text) => text.match(/\s+|[\p{L}\p{M}\p{N}_]+|./gsu) ?? []));

function haveMuchInCommon(runs, before, after) {
  const keptLength = runs.reduce((sum, { kept }) => sum + (kept?.join("").length ?? 0), 0);
  return keptLength >= LEAST_KEPT * Math.min(before.length, after.length);
}

const changed = (tag, words) => words.length > 0 && el(tag, {}, words.join(""));

/** One line with the words that went struck out, and those that came marked. */
export function changedWords(before, after) {
  const runs = wordRuns(before, after);
  const shown = haveMuchInCommon(runs, before, after) ? runs : [{ removed: [before], added: [after] }];
  return shown.map(({ kept, removed, added }) =>
    kept ? kept.join("") : [changed("del", removed), changed("ins", added)],
  );
}

/** The old lines above the new ones. Where they are alike, the words that differ are marked. */
function changedLines(removed, added) {
  const [before, after] = [removed.join("\n"), added.join("\n")];
  const runs = wordRuns(before, after);
  const areAlike = before && after && haveMuchInCommon(runs, before, after);
  function block(side, tag, text) {
    const words = areAlike ? runs.map((run) => (run.kept ? run.kept.join("") : changed(tag, run[side]))) : text;
    return text.trim() && el("p", { class: side }, words);
  }
  return [block("removed", "del", before), block("added", "ins", after)];
}

function contextOf(lines, isFirst, isLast) {
  const [above, below] = [isFirst ? 0 : CONTEXT_LINES, isLast ? 0 : CONTEXT_LINES];
  const hidden = lines.length - above - below;
  const context = (some) =>
    some.join("").trim() && el("p", { class: "quiet" }, some.join("\n").replace(/^\n+|\n+$/g, ""));
  if (hidden < 2) return context(lines);
  const gap = el("p", { class: "gap" }, `⋯ ${counted(hidden, "unchanged line")}`);
  return [context(lines.slice(0, above)), gap, context(lines.slice(lines.length - below))];
}

/** The changes to a text. Of one with several lines, only the changed passages and their neighbours. */
export function rewording(before, after) {
  if (!`${before}${after}`.includes("\n")) return el("p", { class: "said" }, changedWords(before, after));
  const passages = joinedRuns(before.split("\n"), after.split("\n")).map(({ kept, removed, added }, at, runs) =>
    kept ? contextOf(kept, at === 0, at === runs.length - 1) : changedLines(removed, added),
  );
  return el("div", { class: "passages" }, passages);
}

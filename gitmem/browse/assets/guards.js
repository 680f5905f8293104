// What a memory forbids, and which change a fix guards.
import { el } from "./dom.js";
import { section } from "./parts.js";

/** The guards that only warn, until a person confirms the memory. */
export const warningGuards = ({ guards, state }) =>
  state === "fresh" || state === "stale" ? guards.filter(({ enforced }) => !enforced) : [];

function guardItem(memory, guard) {
  const isPattern = guard.kind === "pattern";
  const effect = isPattern ? "Enforced: new code like this fails the check" : "Enforced: an agent is stopped";
  const onlyWarns = warningGuards(memory).includes(guard);
  return el(
    "li",
    {},
    el("p", {}, isPattern ? "Code that matches " : "A command that begins ", el("code", {}, guard.text)),
    guard.example && el("p", { class: "quiet" }, "For example ", el("code", {}, guard.example)),
    onlyWarns && el("p", { class: "obstacle" }, "It only warns, until a person says that the memory holds"),
    guard.enforced && memory.state !== "retired" && el("p", { class: "quiet" }, effect),
  );
}

export function guardSections(memory) {
  const guards = memory.guards.map((guard) => guardItem(memory, guard));
  const commits = memory.fixCommits?.map(({ commit, subject }) =>
    el("li", {}, el("code", {}, commit), " ", el("bdi", {}, subject)),
  );
  const change = commits
    ? el("ul", { class: "commits" }, commits)
    : el("p", {}, "The latest edit to its code when it was recorded");
  return [
    guards.length > 0 && section("Forbids", el("ul", { class: "relations guards" }, guards)),
    memory.guarded && section("The check fails if this is undone", change),
  ];
}

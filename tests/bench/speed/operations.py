"""The rounds of each operation of gitmem, with the peers' equivalents among them."""

import re
import shutil
import sqlite3
from contextlib import closing

from tests.bench.downloads import CommandError
from tests.bench.speed import claude, rows
from tests.bench.speed.rounds import Probe, answer, measure
from tests.bench.speed.source import edit

SERVED = r"- \[[0-9a-f]{8,}\] "
LISTED = r"(?m)^[0-9a-f]{8,} "
SILENT = r"\A\Z"
MERGED_FILES = 100
SLOW_ROUNDS = 5


def add_probe(work, note):
    command = ["git", "mem", "add", note.text, "--on", note.place]
    return Probe(rows.ADD, command, work, (rf"{LISTED} *fresh .*{re.escape(note.place)}",))


class Operations:
    def __init__(self, site, workload, work, rounds, peers=()):
        self._site, self._workload, self._work, self._peers = site, workload, work, peers
        self._numbers = range(rounds)

    def _git(self, *args):
        return self._site.git(self._work, *args)

    def _hook(self, row, event, question, session):
        expected = (SERVED, "additionalContext", *([re.escape(question.path)] if event == "PostToolUse" else []))
        given = claude.payload(self._work, session, event, question)
        return Probe(row, claude.command(self._work, event), self._work, expected, given)

    def _read(self, row, question):
        return self._hook(row, "PostToolUse", question, claude.new_session())

    def _context(self, row, question, work):
        command = ["git", "mem", "context", question.task, "--path", question.path]
        return Probe(row, command, work, (SERVED, re.escape(question.path)))

    def _commit(self):
        """New code that no memory is anchored on."""
        with (self._work / "tests/runtests.py").open("a") as file:
            file.write("CHANGED = True\n")
        self._git("commit", "-qam", "Change")

    def reads(self, chosen):
        def one(number):
            question, session = self._workload.question(number), claude.new_session()
            if "hook" in chosen:
                yield self._hook(rows.START, "SessionStart", question, session)
                yield self._hook(rows.READ, "PostToolUse", question, session)
                # A session of its own, since the read may have told all that there is to tell.
                yield self._hook(rows.START, "SessionStart", question, other := claude.new_session())
                yield self._hook(rows.PROMPT, "UserPromptSubmit", question, other)
                for peer in self._peers:
                    yield from peer.hooks(question, session)
            if "context" in chosen:
                yield self._context(rows.CONTEXT, question, self._work)
            if "search" in chosen:
                yield Probe(rows.SEARCH, ["git", "mem", "search", question.query], self._work, (LISTED,))
                yield from (peer.search(question) for peer in self._peers)

        return measure(self._site, map(one, self._numbers), map(one, self._numbers))

    def unseen_files(self):
        def one(number):
            question = self._workload.question(len(self._numbers) + number)
            yield self._read(rows.FIRST_READ, question)
            with (self._work / question.path).open("a") as file:
                file.write(f"EDITED = {number}\n")
            yield self._read(rows.EDITED_READ, question)
            self._git("checkout", "--", question.path)

        return measure(self._site, map(one, self._numbers))

    def moved_head(self):
        def one(number):
            question = self._workload.question(number)
            self._commit()
            yield self._read(rows.MOVED_READ, question)
            self._commit()
            yield self._context(rows.MOVED_CONTEXT, question, self._work)

        results = measure(self._site, map(one, self._numbers))
        self._git("push")
        return results

    def add(self):
        def one(number):
            note = self._workload.new_note(number)
            return [add_probe(self._work, note), *(peer.add(note) for peer in self._peers)]

        return measure(self._site, map(one, self._numbers), [one(-1)])

    def infer(self):
        """A statement is added with no code named: once after the cached outlines are dropped, and then another."""

        def probe(row, text):
            return Probe(row, ["git", "mem", "add", text], self._work, ("This code was chosen by the text",))

        def one(number):
            note = self._workload.new_note(1_000 + number)
            text = f"`{note.symbol.name}`: {note.text}"
            for index in (self._work / ".git/gitmem/cache").glob("index*.sqlite"):
                with closing(sqlite3.connect(index)) as database, database:
                    database.execute("DELETE FROM cached_results")
            yield probe(rows.COLD_INFERRING_ADD, text)
            yield probe(rows.INFERRING_ADD, f"{text} Again.")

        return measure(self._site, map(one, self._numbers))

    def pre_push(self):
        command = [self._work / ".git/hooks/pre-push", "origin", self._git("remote", "get-url", "origin")]

        def pushing():
            new, old = self._git("rev-parse", "main", "origin/main").split()
            return f"refs/heads/main {new} refs/heads/main {old}\n"

        def one(_):
            yield Probe(rows.IDLE_PUSH, command, self._work, (SILENT,))
            self._commit()
            yield Probe(rows.CODE_PUSH, command, self._work, (SILENT,), pushing())
            self._git("push")

        self._site.mem(self._work, "sync")
        results = measure(self._site, map(one, self._numbers), [one(-1)])
        # Silence is also what a broken hook gives, so the same call must publish once there is something to.
        answer(self._site, add_probe(self._work, self._workload.new_note(-2)))
        self._commit()
        try:
            answer(self._site, Probe(rows.CODE_PUSH, command, self._work, ("Published 1 memory",), pushing()))
        except CommandError as error:
            raise CommandError(f"pre-push does not publish, so its times mean nothing. {error}") from None
        self._git("push")
        return results

    def post_merge(self):
        def one(number):
            self._git("checkout", "-B", "topic")
            for path, name in self._workload.fresh_functions(number, MERGED_FILES):
                edit(self._work / path, [name], f"merge {number}")
            self._git("commit", "-qam", "Edit")
            self._git("checkout", "main")
            self._git("merge", "--no-ff", "--no-edit", "topic")
            reported = r"gitmem: \d[\d,]{2,} memories went stale"
            yield Probe(rows.MERGE, [self._work / ".git/hooks/post-merge", "0"], self._work, (reported,))
            self._git("reset", "--hard", "HEAD^")

        return measure(self._site, map(one, self._numbers[:SLOW_ROUNDS]))

    def cold(self):
        clone = self._work.with_name("clone")

        def one(number):
            # Not `git mem init`, which could do the first read's work ahead of it.
            refspec = "remote.origin.fetch=+refs/memory/*:refs/memory-remotes/origin/*"
            self._git("clone", "--no-local", "--config", refspec, self._git("remote", "get-url", "origin"), clone)
            yield self._context(rows.COLD, self._workload.question(number), clone)
            shutil.rmtree(clone)

        return measure(self._site, map(one, self._numbers[:SLOW_ROUNDS]))

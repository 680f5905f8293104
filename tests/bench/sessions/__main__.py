"""Measure the share of proposals from real sessions that are worth keeping as worded.

1. `prompts` writes FOLDER/prompts/NAME.md. Have a model answer each, in FOLDER/answers/NAME.json.
2. `lessons` gives those answers to `learn`, runs it without a model too, and lists all proposals in FOLDER/lessons.md.
   Have another model follow FOLDER/JUDGE.md, which does not tell it how a proposal was found.
3. `score` counts its FOLDER/verdicts.json.
"""

import argparse
import hashlib
import json
import re
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from gitmem.backend import Backend
from gitmem.util.model_answers import array_in
from tests.bench.downloads import run
from tests.bench.report import heading, row
from tests.bench.sessions import corpus

WAYS = ("With a model", "Without")
MIN_USER_MESSAGES = 3
MAX_PROMPT = 60_000  # Characters. Longer sessions are left out, to bound the cost.


class Project:
    """A scratch clone, in which a session is read at the commit that it led to."""

    def __init__(self, clone, scratch):
        self.clone = clone
        self.path = Path(scratch, "project")
        self.transcript = Path(scratch, "session.jsonl")
        run("git", "clone", "-q", "--shared", clone, self.path)
        self.tip = run("git", "rev-parse", "HEAD", cwd=self.path).strip()

    def learn(self, session, extractor):
        """The proposals from a session, by a shell command or else by the rules."""
        self.transcript.write_bytes(corpus.read_blob(self.clone, session.blob))
        run("git", "checkout", "-qf", "--detach", session.commit or self.tip, cwd=self.path)
        run("git", "config", "gitmem.extractor", extractor or "none", cwd=self.path)
        if not extractor:
            run("git", "config", "--unset", "gitmem.extractor", cwd=self.path)
        backend = Backend.at_root(str(self.path), warn=lambda message: print(session.id, message, file=sys.stderr))
        return backend.learn_from_many([str(self.transcript)], None, everything=False, dry_run=True).proposals

    def prompt(self, session):
        saved = self.transcript.with_name("prompt")
        saved.write_text("")
        self.learn(session, f"cat >>{shlex.quote(str(saved))}; echo []")
        return saved.read_text()

    def code(self, spec):
        """The lines that an anchor cites, if it cites any."""
        cited = re.fullmatch(r"(.+):(\d+)(?:-(\d+))?", spec)
        if not cited:
            return []
        return (self.path / cited[1]).read_text().split("\n")[int(cited[2]) - 1 : int(cited[3] or cited[2])]


def write_prompts(project, sessions, folder, count, skip):
    for name in ("prompts", "answers"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).with_name("judge.md"), folder / "JUDGE.md")
    sizes = []
    for session in (session for session in sessions if session.commit):
        prompt = project.prompt(session)
        if len(prompt) <= MAX_PROMPT and prompt.count('\n{"role": "user"') >= MIN_USER_MESSAGES:
            if skip:
                skip -= 1
                continue
            (folder / f"prompts/{session.id}.md").write_text(prompt)
            sizes.append(len(prompt))
        if len(sizes) == count:
            break
    print(f"Wrote {len(sizes)} prompts, with {sum(sizes):,} characters")


def write_lessons(project, sessions, folder):
    asked = {path.stem for path in folder.glob("prompts/*.md")}
    unanswered = [name for name in asked if not (folder / f"answers/{name}.json").exists()]
    if unanswered:
        sys.exit(f"No answer in {folder / 'answers'} for: {', '.join(unanswered)}")
    listed = {}
    key = {way: {"sessions": 0, "lessons": []} for way in WAYS}
    for session in sessions:
        answer = shlex.quote(str(folder / f"answers/{session.id}.json"))
        extractors = {WAYS[0]: f"cat >/dev/null; cat {answer}"} if session.id in asked else {}
        for way, extractor in {**extractors, WAYS[1]: None}.items():
            key[way]["sessions"] += 1
            for proposal in project.learn(session, extractor):
                name = hashlib.sha256(f"{way}{session.id}{proposal.id}".encode()).hexdigest()[:8]
                transcript = folder / f"transcripts/{session.id}.md"
                transcript.parent.mkdir(exist_ok=True)
                transcript.write_text(project.prompt(session))
                listed[session.id, name] = _described(project, name, proposal, transcript.relative_to(folder))
                key[way]["lessons"].append(name)
    (folder / "lessons.md").write_text("\n".join(listed[place] for place in sorted(listed)))
    (folder / "key.json").write_text(json.dumps(key))
    print(f"Listed {len(listed)} proposals in {folder / 'lessons.md'}")


def _described(project, name, proposal, transcript):
    lines = [f"## {name}", f"Note ({proposal.kind}): {proposal.text}", f"Reason: {proposal.why or 'none'}"]
    lines.append(f"Applies to: {', '.join([*proposal.on, *proposal.about]) or 'the whole project'}")
    lines += [f"    {line}" for spec in proposal.on for line in project.code(spec)]
    return "\n".join([*lines, f"Quotes: {proposal.evidence!r}", f"Transcript: {transcript}", ""])


def score(folder):
    verdicts = {item["id"]: item for item in array_in((folder / "verdicts.json").read_text())}
    columns = ("Sessions", "Proposals", "Worth keeping as worded", "Cited lines decide it", "The others are not")
    heading("Learning from sessions", "", *columns)
    for way, found in json.loads((folder / "key.json").read_text()).items():
        judged = [verdicts[name] for name in found["lessons"]]
        faults = Counter(item["fails"] for item in judged if item["fails"])
        kept = _rate([not item["fails"] for item in judged])
        lines = _rate([item["lines"] for item in judged if item.get("lines") is not None])
        row(way, found["sessions"], len(judged), kept, lines, ", ".join(f"{one} {n}" for one, n in faults.items()))


def _rate(flags):
    return f"{sum(flags)} of {len(flags)} ({sum(flags) / len(flags):.0%})" if flags else "none"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=("prompts", "lessons", "score"))
    parser.add_argument("folder", type=lambda path: Path(path).absolute(), metavar="FOLDER")
    parser.add_argument("--clone", help="a clone of entireio/cli with all its branches, for the first two steps")
    parser.add_argument("--half", choices=corpus.HALVES, default="held-out")
    parser.add_argument("--count", type=int, default=28, help="how many prompts to write")
    parser.add_argument("--skip", type=int, default=28, help="how many to pass over, as the prompt was tuned on them")
    options = parser.parse_args()
    if options.step == "score":
        score(options.folder)
        return
    if not options.clone:
        parser.error("this step needs --clone")
    sessions = corpus.sessions(options.clone, options.half)
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(options.clone, scratch)
        if options.step == "prompts":
            write_prompts(project, sessions, options.folder, options.count, options.skip)
        else:
            write_lessons(project, sessions, options.folder)


main()

"""Real releases, one after another: gitmem's verdict on every function against an independent parser's."""

from collections import Counter, defaultdict
from itertools import pairwise

from tests.bench import corpus, report, scratch
from tests.bench.staleness import truth
from tests.bench.staleness.symbols import symbols_in

MAX_FALSE_ALARMS = 0.005

HISTORIES = {
    "python": (truth.python, [corpus.DJANGO, corpus.RICH, corpus.FLASK, corpus.CLICK]),
    "typescript": (truth.typescript, [corpus.RXJS, corpus.QUERY]),
    "go": (truth.go, [corpus.GO]),
}


def fates(before, after):
    """Whether each function is the same, moved or changed, and the files it may have moved to."""
    arrivals = defaultdict(list)
    for (path, name), code in after.items():
        if before.get((path, name)) != code:
            arrivals[name, code].append(path)
    for (path, name), code in before.items():
        if (path, name) in after:
            yield (path, name), "same" if after[path, name] == code else "changed", []
        else:
            yield (path, name), "moved" if arrivals[name, code] else "changed", arrivals[name, code]


def _anchors(functions, files):
    """The symbol for each function that has one. gitmem may qualify a name by more scopes than the parser does."""
    offered = defaultdict(list)
    for path, name in symbols_in(files):
        offered[path, name.rpartition(".")[2]].append(name)
    for path, name in functions:
        names = offered[path, name.rpartition(".")[2]]
        fuller = [n for n in names if set(name.split(".")) <= set(n.split(".")) and (path, n) not in functions]
        if name in names or len(fuller) == 1:
            yield (path, name), (path, name if name in names else fuller[0])


def _span(old, new, before, after, note):
    anchors = dict(_anchors(before, old))
    with scratch.repository(old) as repo:
        repo.anchor(anchors.values())
        repo.commit(new)
        verdicts = repo.verdicts()
    count = Counter(functions=len(before))
    for (path, name), fate, homes in fates(before, after):
        memory = verdicts.get(anchors.get((path, name)))
        if memory is None:
            count["unanchored"] += 1
            note("unanchored", f"{path}::{name}")
            continue
        evidence, fresh, changed = memory.on[0], memory.state == "fresh", fate == "changed"
        count["changed" if changed else "unchanged"] += 1
        if fresh == changed:
            count["missed" if changed else "false"] += 1
            note("MISSED" if changed else "false alarm", evidence.anchor, fate, homes, evidence.state, evidence.now)
        count["moved"] += fate == "moved"
        count["followed"] += fresh and evidence.now.partition("::")[0] in homes
        count["file"] += not changed and old[path] != new.get(path)
    return count


def _history(project, read, note):
    releases = ((version, files := project.files(version), read(files)) for version in project.releases)
    count = Counter()
    for (first, old, before), (second, new, after) in pairwise(releases):
        note(project.name, first, "to", second)
        count += _span(old, new, before, after, note)
    return count


def _row(title, count):
    report.row(
        title,
        *(count[key] for key in ("functions", "unanchored", "changed", "missed")),
        report.share(count["false"], count["unchanged"]),
        f"{count['followed']:,} of {count['moved']:,}",
        report.share(count["file"], count["unchanged"]),
    )


def run(languages, note):
    """Yields each target that is missed."""
    columns = "Functions", "Not anchored", "Real changes", "Missed", "False alarms", "Moves followed"
    report.heading("Replay", "Project", *columns, "False alarms of whole-file hashing")
    for language in (language for language in HISTORIES if language in languages):
        read, projects = HISTORIES[language]
        total = Counter()
        for project in projects:
            count = _history(project, read, note)
            if len(projects) > 1:
                _row(project.name, count)
            total += count
        _row(f"**{language}**", total)
        if total["missed"] or not total["changed"]:
            yield f"{language} missed {total['missed']} of {total['changed']} real changes"
        if total["false"] > MAX_FALSE_ALARMS * total["unchanged"]:
            yield f"{language} raised {report.share(total['false'], total['unchanged'])} false alarms"

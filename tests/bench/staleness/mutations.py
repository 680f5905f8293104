"""One small change at a time to real code, which must make every anchor around it stale."""

import random
from collections import Counter, defaultdict

from gitmem.code.languages import language_of
from tests.bench import corpus, report, scratch
from tests.bench.staleness.symbols import symbols_in
from tests.code.languages.mutate import mutations

SEED = 0
FILES = 40
EACH = 200  # Of every sort, in every language.
SORTS = ("operator", "literal", "name")


def _means_nothing(path, source, change):
    """A TypeScript type may open with `|` or `&`, and either is only decoration."""
    joins_types = path.endswith((".ts", ".tsx")) and change.new in (b"&", b"|")
    return joins_types and source[: change.start].rstrip().endswith((b"=", b"=>", b":", b"(", b"<", b","))


def _follows_a_semicolon(path, source, change):
    """In Bash's `a=$1; shift`, the second command shares only a line with the variable."""
    language = language_of(path)
    if language.name != "bash":
        return False
    node = language.adapter.parse(source).descendant_for_byte_range(
        change.start - (change.start == change.end), change.end
    )
    follows = False
    while node and node.type != "function_definition":
        follows = follows or (node.type == "command" and node.prev_sibling and node.prev_sibling.type == ";")
        node = node.parent
    return follows and node is None


def _candidates(path, source):
    """Each change that lies inside an anchor, with the anchors around it."""
    around, edges = defaultdict(list), Counter()
    for key, spans in symbols_in({path: source}).items():
        for first, last in spans:
            edges.update({first, last})
            for line in range(first, last + 1):
                around[line].append(key)
    for change in mutations(path, source):
        if _means_nothing(path, source, change) or _follows_a_semicolon(path, source, change):
            continue
        line = change.line(source)
        # Spans are whole lines, so where two symbols share one, it is unknown which of them holds the change.
        if around[line] and edges[line] < 2:
            yield path, change, around[line]


def _rounds(sample):
    """Files do not affect each other, so a round changes many of them, each in one place."""
    rounds, turns = defaultdict(list), Counter()
    for trial in sample:
        rounds[turns[trial[0]]].append(trial)
        turns[trial[0]] += 1
    return rounds.values()


def _sample(files, draw):
    """The files take turns, so that a large one does not fill the sample."""
    found = [trial for path, source in files.items() for trial in _candidates(path, source)]
    draw.shuffle(found)
    for sort in SORTS:
        yield from [trial for turn in _rounds(t for t in found if t[1].sort == sort) for trial in turn][:EACH]


def _survivors(files, sample):
    with scratch.repository(files) as repo:
        repo.anchor(sorted({key for _, _, keys in sample for key in keys}))
        for trials in _rounds(sample):
            scratch.write(repo.path, {path: change.apply(files[path]) for path, change, _ in trials})
            verdicts = repo.verdicts()
            for path, change, keys in trials:
                if fresh := [key[1] for key in keys if verdicts[key].state != "stale"]:
                    yield path, change.line(files[path]), fresh, change.apply(files[path])
            scratch.write(repo.path, {path: files[path] for path, _, _ in trials})
        # Otherwise a gitmem that calls everything stale would pass.
        assert {memory.state for memory in repo.verdicts().values()} == {"fresh"}


def run(languages, note):
    """Yields each target that is missed."""
    report.heading("Mutations", "Language", "Files", "Operators", "Literals", "Names", "Missed")
    for language in languages:
        draw, code = random.Random(SEED), corpus.code_in(language)
        files = dict(draw.sample(sorted(code.items()), min(FILES, len(code))))
        sample = list(_sample(files, draw))
        missed = list(_survivors(files, sample))
        for path, line, names, source in missed:
            note("MISSED", f"{path}:{line}", names, source.split(b"\n")[line - 1].strip())
        sorts = Counter(change.sort for _, change, _ in sample)
        report.row(language, len({trial[0] for trial in sample}), *(sorts[sort] for sort in SORTS), len(missed))
        if missed or not sample:
            yield f"{language} missed {len(missed)} of {len(sample)} mutations"

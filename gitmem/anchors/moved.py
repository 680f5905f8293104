"""The verdict on evidence that has left its file. `follow.py` finds the places where it may have gone."""

from gitmem.anchors.verify import Verdict, Verifier
from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout
from gitmem.code.languages import ending_of, language_of
from gitmem.code.outline import own_name
from gitmem.code.reader import source_of
from gitmem.model.records import Anchor

_GONE = Verdict("gone", None)


def verdict_elsewhere(verifier: Verifier, anchor: Anchor, since: str | None) -> Verdict:
    """Return the verdict on code that is not where it was. It is cached until a file changes that may have it."""
    checkout, cache = verifier.checkout, verifier.checkout.cache
    key = key_of("left", anchor, since, language_of(anchor.path).scheme, checkout.files.repo.git_dir)

    # Code that had no twin, and is still where it was last found, needs no list of all files.
    last_path, held = cache.get(f"{key}/home") or (None, False)
    if last_path and held and not anchor.twin_count and checkout.has_tracked(last_path):
        verdict = verifier.in_file(anchor, last_path)
        if verdict and verdict.holds:
            return verdict

    cached = checkout.searches.result(key, lambda path: path == last_path or _may_have(checkout, anchor, path))
    if cached:
        state, *place = cached
        return Verdict(state, anchor.placed(*place) if place else None)

    verdict = _search(verifier, anchor, since)
    now = verdict.now
    if now:
        cache.put(f"{key}/home", (now.path, verdict.holds))
    place = (now.path, now.home, now.spans) if now else ()
    checkout.searches.keep(key, (verdict.state, *place))
    return verdict


def _may_have(checkout: Checkout, anchor: Anchor, path: str) -> bool:
    """Return whether a file could be where some code went, or counts among the copies that it had."""
    file = checkout.files.read(path)
    if path in (*anchor.twins, *anchor.namesakes) or (file is None and path == anchor.path):
        return True
    if file is None or not path.endswith((ending_of(anchor.path), *language_of(anchor.path).related_endings)):
        return file is not None and file.id == anchor.blob
    if checkout.files.id(anchor.path) is None:
        from gitmem.code.sketch import similarity

        if file.id == anchor.blob or similarity(anchor.sketch, source_of(file) or b"") > 0:
            return True
    outline = checkout.outline(path)
    if outline is None or outline.broken or outline.fingerprint == anchor.fingerprint:
        return True
    name = own_name(anchor.home or "")
    return any(own_name(symbol.name) == name or symbol.shape == anchor.shape for symbol in outline.symbols.values())


def _search(verifier: Verifier, anchor: Anchor, since: str | None) -> Verdict:
    """Search the checkout for moved code. The surest explanation is tried first."""
    from gitmem.anchors import follow

    checkout = verifier.checkout

    # 1. Its whole file was moved, unchanged.
    path = follow.identical_file(checkout, anchor)
    if path:
        return Verdict("moved", anchor._replace(path=path))

    if anchor.passages and anchor.home:
        return _search_passages(verifier, anchor, since)

    # 2. Its file was moved and edited. This is all that can be done for a file, or a range with no symbol.
    if anchor.symbol is None:
        path = follow.similar_file(checkout, anchor, since)
        return (verifier.in_file(anchor, path) if path else None) or _GONE

    # 3. The symbol is still in its file, but a syntax error hides it.
    outline = checkout.outline(anchor.path)
    if outline and outline.broken and follow.is_still_named(checkout, anchor):
        return Verdict("unparsable", anchor)

    # 4. It was moved to another file, unchanged.
    namesakes = {other: verifier.in_file(anchor, other) for other, _ in checkout.namesakes(anchor.symbol, anchor.path)}
    equal = [other for other, verdict in namesakes.items() if verdict and verdict.holds]
    path = follow.new_copy(anchor, equal)
    if path:
        return Verdict("moved", anchor._replace(path=path))

    # 5. It was renamed, and is otherwise the same. Or it is still there, and only another grammar could see it.
    remeasured = verifier.remeasured(anchor, anchor.path)
    is_of_other_scheme = outline is not None and outline.scheme != anchor.scheme
    if remeasured is None and is_of_other_scheme and follow.is_still_named(checkout, anchor):
        return Verdict("unverifiable", anchor)
    renamed = follow.renamed_symbol(checkout, remeasured or anchor, since)
    if renamed:
        return Verdict("renamed", renamed)

    # 6. It was moved to another file, and edited.
    path = follow.edited_symbol(checkout, anchor, [other for other in namesakes if other not in equal], since)
    return (namesakes[path] if path else None) or _GONE


def _search_passages(verifier: Verifier, anchor: Anchor, since: str | None) -> Verdict:
    """Search for deciding lines whose symbol has left its file. They are judged wherever that symbol went."""
    from gitmem.anchors import follow

    whole_symbol = anchor._replace(symbol=anchor.home, lines=(), passages=())
    if anchor.lines:  # A range has no measures of its symbol, so they are taken from its old file.
        whole_symbol = whole_symbol._replace(twins=anchor.namesakes, twin_count=0)
        whole_symbol = verifier.remeasured(whole_symbol, anchor.path) or whole_symbol
    followed = _search(verifier, whole_symbol, since)
    if followed.state == "unparsable" or (followed.state, followed.now) == ("unverifiable", whole_symbol):
        return followed._replace(now=anchor)
    paths = [followed.now.path] if followed.now else follow.new_homes(verifier.checkout, anchor, since)
    verdicts = [verdict for path in paths if (verdict := verifier.in_file(anchor, path))]
    holding = [verdict for verdict in verdicts if verdict.holds]
    if len(holding) == 1:
        return holding[0]
    if len(verdicts) == 1:
        return verdicts[0]
    if followed.now:
        return Verdict("changed", anchor.placed(followed.now.path, followed.now.symbol, anchor.spans))
    still_has_a_file = anchor.lines and verifier.checkout.files.id(anchor.path)
    return Verdict("changed", anchor) if still_has_a_file else _GONE

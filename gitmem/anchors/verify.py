"""Whether evidence still matches a checkout. `moved.py` judges code that has left its file."""

from collections.abc import Sequence
from typing import NamedTuple

from gitmem.anchors import citations, other_scheme
from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout
from gitmem.code.languages import language_of
from gitmem.code.outline import Outline, own_name
from gitmem.code.reader import CONFLICTED, source_of
from gitmem.git import links
from gitmem.git.files import read_checked_out
from gitmem.model.records import Anchor, Content, Scope
from gitmem.model.vocabulary import HOLDING, EvidenceState


class Verdict(NamedTuple):
    """What became of one piece of evidence."""

    state: EvidenceState
    now: Anchor | None  # Where the code is, if it is anywhere.

    @property
    def holds(self) -> bool:
        return self.state in HOLDING


class Verifier:
    """Judges evidence and scopes against one checkout.

    `since` is the commit at which they were recorded. Where this clone has it, it sharpens the search for moved code.
    """

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self._verdicts: dict[tuple[Anchor, str | None], Verdict] = {}

    # Evidence

    def evidence(self, anchor: Anchor, since: str | None) -> Verdict:
        """Return the verdict on a piece of evidence. Code that is not in its file any more is searched for."""
        if anchor.blob is None:  # It was recorded as absent.
            return Verdict("changed", anchor) if self._is_present(anchor) else Verdict("fresh", None)
        as_shared = self.checkout.without_dropped([anchor.path], since)
        if as_shared is not self.checkout:
            return Verifier(as_shared).evidence(anchor, since)
        if verdict := self._relinked(anchor):
            return verdict
        if self.checkout.files.id(anchor.path) == anchor.blob:
            return Verdict("changed" if self._changed_behind_link(anchor, since) else "fresh", anchor)
        if (anchor, since) not in self._verdicts:
            verdict = self.in_file(anchor, anchor.path)
            if verdict is None:
                from gitmem.anchors.moved import verdict_elsewhere

                verdict = verdict_elsewhere(self, anchor, since)
            self._verdicts[anchor, since] = verdict
        return self._verdicts[anchor, since]

    def holds_in_place(self, anchor: Anchor) -> bool:
        """Return whether the evidence matches in its own file, without looking for a move."""
        if anchor.blob is None:
            return not self._is_present(anchor)
        verdict = self._relinked(anchor)
        if verdict is None and self.checkout.files.id(anchor.path) == anchor.blob:
            return True
        verdict = verdict or self.in_file(anchor, anchor.path)
        return verdict is not None and verdict.holds

    def _relinked(self, anchor: Anchor) -> Verdict | None:
        """Return the verdict on code that was named through a link which leads elsewhere now, or else None."""
        target = links.resolve(self.checkout.files, anchor.link) if anchor.link else anchor.path
        if target == anchor.path:
            return None
        return (self.in_file(anchor, target) if target else None) or Verdict("changed", anchor)

    def _changed_behind_link(self, anchor: Anchor, since: str | None) -> bool:
        """Return whether a link's target differs from what it was at a commit. The first release recorded no target."""
        checkout = self.checkout
        if anchor.symbol or anchor.before or checkout.files.link_target(anchor.path) is None:
            return False
        then = checkout.earlier(since)
        old_target = links.file_behind(then, anchor.path) if then else None
        if since is None or old_target is None:
            return False
        from gitmem.anchors.capture import capture

        return not self.holds_in_place(capture(checkout.at(since), Anchor(old_target, link=anchor.path)))

    def _is_present(self, anchor: Anchor) -> bool:
        if self.checkout.is_ignored(anchor.path):
            return False
        if anchor.symbol is not None:
            return self.checkout.symbol(anchor.path, anchor.symbol) is not None
        return not anchor.lines and self.checkout.files.id(anchor.path) is not None

    def in_file(self, anchor: Anchor, path: str) -> Verdict | None:
        """Return the verdict against one file, or None when that file is absent or lacks the anchor's symbol."""
        if self.checkout.files.id(path) is None:
            return None
        outline = self.checkout.outline(path)
        if outline is not None and anchor.passages:
            return self._compare_passages(anchor, path, outline)
        if outline is None or anchor.fingerprint is None:
            return self._compare_blobs(anchor, path)
        if outline.scheme == anchor.scheme:
            return self._compare_syntax(anchor, anchor, path, outline)

        # Another version of the adapter made the anchor, so the old code must be measured again.
        remeasured = self.remeasured(anchor, path)
        outline = self.checkout.outline(path) or outline
        verdict = self._compare_syntax(anchor, remeasured or anchor, path, outline)
        if remeasured:
            # After a syntax error, what a grammar finds may change with an edit far away.
            in_doubt = outline.broken and anchor.span and not (verdict and verdict.holds)
            return (self._by_lines(anchor, path) if in_doubt else None) or verdict
        if verdict and verdict.state != "changed":
            return verdict
        unchanged = self._by_earlier_adapter(anchor, path) or self._by_lines(anchor, path)
        return unchanged or (verdict._replace(state="unverifiable") if verdict else None)

    def _by_lines(self, anchor: Anchor, path: str) -> Verdict | None:
        """Return the verdict on a symbol that stands as it did, whatever today's grammar makes of it, or else None."""
        name = other_scheme.name_if_unchanged(self.checkout, anchor, path)
        return _unchanged(anchor, anchor._replace(path=path, symbol=name)) if name else None

    def _by_earlier_adapter(self, anchor: Anchor, path: str) -> Verdict | None:
        """Return the verdict on code that is unchanged to the adapter that measured it, or else None."""
        cache, file = self.checkout.cache, self.checkout.files.read(path)
        if file is None:
            return None
        key = key_of("earlier lines", anchor, language_of(path).scheme, file.id)
        lines = cache.get(key)
        if lines is None:
            from gitmem.anchors.earlier import unchanged_lines

            lines = unchanged_lines(anchor, path, source_of(file) or b"")
            cache.put(key, lines)
        if not lines:
            return None
        now = anchor.placed(path, anchor.home, [tuple(lines)]) if anchor.lines else anchor._replace(path=path)
        return _unchanged(anchor, now)

    def _compare_blobs(self, anchor: Anchor, path: str) -> Verdict:
        """Judge a file that is or was binary, or too large to parse."""
        now = anchor._replace(path=path)
        if self.checkout.files.blob(path) == anchor.blob:
            return _unchanged(anchor, now)
        names_a_part = anchor.symbol is not None or anchor.lines
        return Verdict("unverifiable" if names_a_part else "changed", now)

    def _compare_syntax(self, anchor: Anchor, measured: Anchor, path: str, outline: Outline) -> Verdict | None:
        """Judge a file by its fingerprints. `measured` is the anchor under the scheme of the outline."""
        now = anchor._replace(path=path)
        if anchor.lines:
            lines = self._find_range(measured, path)
            return _unchanged(anchor, now._replace(lines=lines)) if lines else Verdict("changed", now)
        if anchor.symbol is None:
            same = outline.fingerprint == measured.fingerprint or self._filtered_blob(path) == anchor.blob
            return _unchanged(anchor, now) if same else Verdict("changed", now)
        symbol = outline.symbols.get(measured.symbol or "")
        if symbol is None:
            return None
        now = now._replace(symbol=symbol.name)
        if symbol.fingerprint == measured.fingerprint:
            return _unchanged(anchor, now)
        return Verdict("unparsable" if symbol.fingerprint == CONFLICTED else "changed", now)

    def _compare_passages(self, anchor: Anchor, path: str, outline: Outline) -> Verdict | None:
        """Judge a file by the deciding lines alone. Return None if both they and their symbol have left it."""
        symbol = outline.symbols.get(anchor.home or "")
        if symbol and symbol.fingerprint == CONFLICTED and anchor.symbol:
            return Verdict("unparsable", anchor._replace(path=path))
        cache = self.checkout.cache
        key = key_of("passages", anchor, path, self.checkout.files.content_id(path), outline.scheme)
        found = cache.get(key)
        if found is None:
            from gitmem.anchors import deciding

            found = deciding.locate(self.checkout, anchor, path)
            cache.put(key, tuple(found))
        comparable, home, spans = found
        if spans:
            return _found_again(anchor, anchor.placed(path, home, spans))
        as_measured = None if comparable else self._by_earlier_adapter(anchor, path)
        if as_measured or (anchor.home and symbol is None):
            return as_measured
        return Verdict("changed" if comparable else "unverifiable", anchor._replace(path=path))

    def _filtered_blob(self, path: str) -> str:
        """Return the blob that git would store. Text that a filter such as LFS rewrites differs from its blob."""
        files, cache = self.checkout.files, self.checkout.cache
        key = key_of("blob", path, files.id(path), files.id(".gitattributes"))
        blob = cache.get(key)
        if blob is None:
            blob = files.blob(path)
            cache.put(key, blob)
        return str(blob)

    def _find_range(self, anchor: Anchor, path: str) -> tuple[int, ...]:
        """Return the first and last line at which a range stands in a file, or nothing if it has changed."""
        cache = self.checkout.cache
        key = key_of("range", anchor, path, self.checkout.files.content_id(path))
        lines = cache.get(key)
        if lines is None:
            lines = self._search_range(anchor, path)
            cache.put(key, lines)
        return tuple(lines)

    def _search_range(self, anchor: Anchor, path: str) -> tuple[int, ...]:
        from gitmem.code import ranges

        file, outline = self.checkout.files.read(path), self.checkout.outline(path)
        if file is None or outline is None:
            return ()
        return ranges.find(anchor, self.checkout.reader.tokens(path, file), outline)

    def remeasured(self, anchor: Anchor, path: str) -> Anchor | None:
        """Return the anchor under the scheme that reads `path` now, or None when its old blob is not at hand."""
        checkout, reader = self.checkout, self.checkout.reader
        old_file = read_checked_out(checkout.files.objects, anchor.blob or "", anchor.path)
        if old_file is None:
            return None
        old, current = reader.outline(path, old_file), checkout.outline(path)
        if old and current and old.scheme != current.scheme:  # One of them was cached under an earlier grammar.
            old = reader.outline(path, old_file, reparse=True)
            checkout.outline(path, reparse=True)
        if old is None:
            return None
        if anchor.lines:
            from gitmem.code import ranges

            return ranges.measure(anchor, reader.tokens(path, old_file), old)
        if anchor.symbol is None:
            return anchor._replace(fingerprint=old.fingerprint)
        symbol = other_scheme.counterpart(anchor, old)
        if symbol is None:
            return None
        return anchor._replace(symbol=symbol.name, fingerprint=symbol.fingerprint, shape=symbol.shape, size=symbol.size)

    # Citations

    def missing(self, content: Content, verdicts: Sequence[Verdict]) -> tuple[str, ...]:
        """Return what a text cites that has left the repository, or has left the evidence that held it."""
        checkout = self.checkout
        of_evidence = {verdict.now.path for verdict in verdicts if verdict.now}
        gone = [cited.word for cited in content.cites or () if citations.is_gone(checkout, cited, of_evidence)]
        for anchor, verdict in zip(content.on, verdicts, strict=True):
            if anchor.cited and verdict.state in ("changed", "renamed", "gone"):
                gone += citations.left_the_evidence(checkout, anchor, verdict.now)
        return tuple(dict.fromkeys(gone))

    # Scopes

    def scope(self, scope: Scope, since: str | None) -> Scope | None:
        """Return where a scope is now, or None when nothing is left of it."""
        as_shared = self.checkout.without_dropped([scope.path, *(sample.path for sample in scope.samples)], since)
        if Verifier(as_shared).exists(scope):
            return scope
        found = [(sample, self.evidence(sample, since).now) for sample in scope.samples]
        moves = [(sample, now) for sample, now in found if now]
        if scope.form != "folder":
            return next((Scope(now.path, scope.form, symbol=now.symbol) for _, now in moves), None)
        # If `old/a/x.py` is now `new/a/x.py`, the folder `old` is now `new`. All samples must agree.
        new_folders = set()
        for sample, now in moves:
            inner_path = sample.path.removeprefix(scope.path)
            if now.path.endswith(inner_path):
                new_folders.add(now.path.removesuffix(inner_path))
        return Scope(new_folders.pop(), "folder") if len(new_folders) == 1 else None

    def exists(self, scope: Scope) -> bool:
        """Return whether a scope is still where it was recorded."""
        files = self.checkout.files
        if scope.form == "glob":
            return self.checkout.matches_any(scope.path)
        if scope.symbol is not None:
            unchanged = any(files.id(sample.path) == sample.blob for sample in scope.samples)
            return unchanged or self.checkout.symbol(scope.path, scope.symbol) is not None
        # One file that is still there spares a list of them all.
        paths = (scope.path, *(sample.path for sample in scope.samples))
        return any(files.is_file(path) for path in paths) or files.is_folder(scope.path)


def _found_again(anchor: Anchor, now: Anchor) -> Verdict:
    """Return the verdict on deciding lines that still stand. A new name matters if the text has the old one."""
    old_name, new_name = own_name(anchor.home or ""), own_name(now.home or "")
    if old_name != new_name and old_name in anchor.cited:
        return Verdict("renamed", now)
    return Verdict("fresh" if (now.path, now.home) == (anchor.path, anchor.home) else "moved", now)


def _unchanged(anchor: Anchor, now: Anchor) -> Verdict:
    return Verdict("fresh" if now.path == anchor.path else "moved", now)

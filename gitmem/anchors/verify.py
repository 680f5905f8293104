"""Whether evidence still matches a checkout, where it was or where it moved to."""

from __future__ import annotations

from typing import NamedTuple

from gitmem.cache.result_cache import key_of
from gitmem.code.checkout import Checkout
from gitmem.code.languages import language_of
from gitmem.code.reader import CONFLICTED
from gitmem.git.files import read_blob
from gitmem.model.records import Anchor, Scope
from gitmem.model.vocabulary import HOLDING


class Verdict(NamedTuple):
    """`state` is fresh, moved, changed, renamed, gone, unparsable or unverifiable. `now` is where the code is."""

    state: str
    now: Anchor | None

    @property
    def holds(self) -> bool:
        return self.state in HOLDING


class Verifier:
    """`since` is the commit at which the anchor was made. Where this clone has it, it sharpens the search."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self._verdicts: dict[tuple[Anchor, str | None], Verdict] = {}

    def evidence(self, anchor: Anchor, since: str | None) -> Verdict:
        if anchor.blob is None:  # Recorded as absent.
            present = self._present(anchor)
            return Verdict("changed", anchor) if present else Verdict("fresh", None)
        if self.checkout.files.id(anchor.path) == anchor.blob:
            return Verdict("fresh", anchor)
        if (anchor, since) not in self._verdicts:
            self._verdicts[anchor, since] = self.in_place(anchor, anchor.path) or self._away(anchor, since)
        return self._verdicts[anchor, since]

    def scope(self, reach: Scope, since: str | None) -> Scope | None:
        """Where the place is now, or None when nothing is left of it."""
        if self.exists(reach):
            return reach
        moves = [(sample, self.evidence(sample, since).now) for sample in reach.samples]
        if reach.form != "folder":
            return next((Scope(now.path, reach.form, symbol=now.symbol) for _, now in moves if now), None)
        tails = [(sample.path.removeprefix(reach.path), now.path) for sample, now in moves if now]
        folders = {path.removesuffix(tail) for tail, path in tails if path.endswith(tail)}
        return Scope(folders.pop(), "folder") if len(folders) == 1 else None

    def exists(self, reach: Scope) -> bool:
        files = self.checkout.files
        if reach.form == "glob":
            return self.checkout.matches_any(reach.path)
        if reach.symbol is not None:
            unchanged = any(files.id(sample.path) == sample.blob for sample in reach.samples)
            return unchanged or self.checkout.symbol(reach.path, reach.symbol) is not None
        # One file that is still there spares a list of them all.
        return any(map(files.is_file, (reach.path, *(s.path for s in reach.samples)))) or files.is_folder(reach.path)

    def stands(self, anchor: Anchor) -> bool:
        """Whether the evidence matches in its own file, without looking for a move."""
        if anchor.blob is None:
            return not self._present(anchor)
        if self.checkout.files.id(anchor.path) == anchor.blob:
            return True
        verdict = self.in_place(anchor, anchor.path)
        return verdict is not None and verdict.holds

    def _present(self, anchor: Anchor) -> bool:
        if anchor.symbol is not None:
            return self.checkout.symbol(anchor.path, anchor.symbol) is not None
        return not anchor.lines and self.checkout.files.id(anchor.path) is not None

    def in_place(self, anchor: Anchor, path: str) -> Verdict | None:
        """The verdict against one file, or None when the anchor does not resolve there."""
        files = self.checkout.files
        now = anchor._replace(path=path)
        same = "fresh" if path == anchor.path else "moved"
        if files.id(path) is None:
            return None
        outline = self.checkout.outline(path)
        if outline is None or anchor.fingerprint is None:
            parts = anchor.symbol is not None or anchor.lines
            return Verdict(same if files.blob(path) == anchor.blob else "unverifiable" if parts else "changed", now)
        current = self.remeasured(anchor, path) if outline.scheme != anchor.scheme else anchor
        wanted, outline = current or anchor, self.checkout.outline(path) or outline
        differs = "changed" if current else "unverifiable"
        if anchor.lines:
            found = self._range(wanted, path)
            return Verdict(same, now._replace(lines=found)) if found else Verdict(differs, now)
        if anchor.symbol is None:
            equal = outline.fingerprint == wanted.fingerprint or self._filtered(path) == anchor.blob
            return Verdict(same if equal else differs, now)
        symbol = outline.symbols.get(anchor.symbol)
        if symbol is None:
            return None
        if symbol.fingerprint == wanted.fingerprint:
            return Verdict(same, now)
        return Verdict("unparsable" if symbol.fingerprint == CONFLICTED else differs, now)

    def _filtered(self, path: str) -> str | None:
        """Text that a filter such as LFS rewrites differs from its blob although it has not changed."""
        files = self.checkout.files
        key = key_of("blob", path, files.id(path), files.id(".gitattributes"))
        if (blob := self.checkout.cache.get(key)) is None:
            self.checkout.cache.put(key, blob := files.blob(path))
        return str(blob)

    def _range(self, anchor: Anchor, path: str) -> tuple[int, ...]:
        checkout = self.checkout
        key = key_of("range", anchor, path, checkout.files.id(path))
        if (lines := checkout.cache.get(key)) is None:
            from gitmem.code import ranges

            file, outline = checkout.files.read(path), checkout.outline(path)
            found = ranges.occurrences(anchor, checkout.reader.tokens(path, file), outline) if file and outline else []
            # With a copy fewer than before, the missing one may be ours.
            nearest = min(found, key=lambda r: abs(r[0] - anchor.lines[0])) if len(found) > anchor.repeats else ()
            checkout.cache.put(key, lines := nearest)
        return tuple(lines)

    def remeasured(self, anchor: Anchor, path: str) -> Anchor | None:
        """The anchor under the scheme that reads `path` now, or None when its old blob is not at hand."""
        checkout, reader = self.checkout, self.checkout.reader
        old = read_blob(checkout.files.objects, anchor.blob or "")
        outline, current = old and reader.outline(path, old), checkout.outline(path)
        if old and outline and current and outline.scheme != current.scheme:
            outline, current = reader.outline(path, old, anew=True), checkout.outline(path, anew=True)
        if old is None or outline is None:
            return None
        if anchor.lines:
            from gitmem.code import ranges

            return ranges.measure(anchor, reader.tokens(path, old), outline)
        if anchor.symbol is None:
            return anchor._replace(fingerprint=outline.fingerprint)
        symbol = outline.symbols.get(anchor.symbol)
        return symbol and anchor._replace(fingerprint=symbol.fingerprint, shape=symbol.shape, size=symbol.size)

    def _away(self, anchor: Anchor, since: str | None) -> Verdict:
        """Search for code that is not where it was. The answer holds until any file changes."""
        checkout = self.checkout
        key = key_of("away", anchor, since, language_of(anchor.path).scheme, checkout.files.repo.git_dir)
        # Code that had no twin and is still where it moved to needs no list of all files.
        home = None if anchor.twin_count else checkout.cache.get(f"{key}/home")
        if home and checkout.has_tracked(home) and (verdict := self.in_place(anchor, home)) and verdict.holds:
            return verdict
        if cached := checkout.cache.get(key, checkout.stamp):
            state, path, symbol, lines = cached
            return Verdict(state, None if path is None else anchor._replace(path=path, symbol=symbol, lines=lines))
        verdict = self._search(anchor, since)
        now = verdict.now
        if now and verdict.holds:
            checkout.cache.put(f"{key}/home", now.path)
        checkout.cache.put(key, (verdict.state, *(now[:3] if now else (None, None, ()))), checkout.stamp)
        return verdict

    def _search(self, anchor: Anchor, since: str | None) -> Verdict:
        from gitmem.anchors import follow

        checkout = self.checkout
        if copy := follow.identical_file(checkout, anchor):
            return Verdict("moved", anchor._replace(path=copy))
        if anchor.symbol is None:
            path = follow.similar_file(checkout, anchor, since)
            return (path and self.in_place(anchor, path)) or Verdict("gone", None)
        old_home = checkout.outline(anchor.path)
        if old_home and old_home.broken and follow.still_named(checkout, anchor):
            return Verdict("unparsable", anchor)
        found = {path: self.in_place(anchor, path) for path, _ in checkout.namesakes(anchor.symbol, anchor.path)}
        equal = [path for path, verdict in found.items() if verdict and verdict.holds]
        if path := follow.newcomer(anchor, equal):
            return Verdict("moved", anchor._replace(path=path))
        edited = [path for path in found if path not in equal]
        wanted = self.remeasured(anchor, anchor.path) or anchor
        if renamed := follow.renamed_symbol(checkout, wanted, since):
            return Verdict("renamed", renamed)
        path = follow.edited_symbol(checkout, anchor, edited, since)
        return (path and found[path]) or Verdict("gone", None)

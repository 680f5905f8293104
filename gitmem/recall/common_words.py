"""The words that any task may have. A small store is too small to show how common they are."""

from functools import cache

from gitmem.model.gist import stem

_OF_REQUESTS = (
    "add change check code create file fix get go help implement look make need new now ok one remove run see set "
    "thanks try update use using want work write yes"
)
_OF_PROGRAMMING = "bug call case error example function issue line method name problem project return test type value"
_OF_ANY_TEXT = (
    "actually again already always another anything back bad because better both break broken d different doesn don "
    "down each else even every everything first give good here instead isn keep know last like ll m many may might "
    "more most much must never next nothing only other out over own put re really right same seem show since "
    "something start still such sure take thing think though through time two ve very way well whether without won "
    "wrong"
)


def is_common(term: str) -> bool:
    """Return whether a term, in any of its forms, says little about what a task is about."""
    return is_filler(term) or stem(term) in _stems(_OF_PROGRAMMING)


def is_filler(term: str) -> bool:
    """Return whether a term is common and, unlike `test` or `error`, would not name a part of a project either."""
    root = stem(term)
    return root in _stems(_OF_REQUESTS) or root in _stems(_OF_ANY_TEXT)


@cache
def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))

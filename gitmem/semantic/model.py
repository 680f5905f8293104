"""Finding a model's files, in a folder or by its name on the Hugging Face hub."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import NamedTuple

from gitmem.cache.result_cache import ResultCache, key_of
from gitmem.errors import GitmemError
from gitmem.util.text import one_line

EXAMPLE = "Xenova/all-MiniLM-L6-v2"
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model.onnx", "model.onnx")
_CHOOSE = f"name a folder (starting with /, ~ or ./) or a hub model: git mem config model {EXAMPLE}"


class Model(NamedTuple):
    tokenizer: str
    weights: str

    @property
    def stamp(self) -> str:
        """Changes when either file is replaced. Hashing the weights would take longer than a search."""
        return key_of(*((found.st_size, found.st_mtime_ns) for found in map(os.stat, self)))


def locate(name: str, root: str, memo: ResultCache, warn: Callable[[str], None]) -> Model:
    """The network is used only for a hub model that is not in the hub's cache."""
    # Told apart by spelling alone, or a tracked folder could stand in for the hub model of its name.
    if name.startswith(("/", "~", ".")):
        folder = os.path.normpath(os.path.join(root, os.path.expanduser(name)))
        if found := _in_folder(folder):
            return found
        raise GitmemError(
            f"There is no model in {folder}", hint=f"Put {_TOKENIZER} and {_WEIGHTS[-1]} there, or {_CHOOSE}"
        )
    # The folder is remembered because importing the hub's client takes longer than a whole search.
    key = key_of("model", name)
    if (known := memo.get(key)) and (found := _in_folder(os.fsdecode(known))):
        return found
    found = _from_hub(name, warn)
    memo.put(key, os.fsencode(os.path.dirname(found.tokenizer)))
    return found


def _in_folder(folder: str) -> Model | None:
    candidates = (Model(os.path.join(folder, _TOKENIZER), os.path.join(folder, weights)) for weights in _WEIGHTS)
    return next((model for model in candidates if all(map(os.path.isfile, model))), None)


def _from_hub(name: str, warn: Callable[[str], None]) -> Model:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        cached = try_to_load_from_cache(name, _TOKENIZER)
        if isinstance(cached, str) and (found := _in_folder(os.path.dirname(cached))):
            return found
        tokenizer = hf_hub_download(name, _TOKENIZER)
        # One revision for both files, so that they belong together and share a folder.
        revision = os.path.basename(os.path.dirname(tokenizer))
        warn(f"Downloading the model {name}. Later searches use no network")
        try:
            return Model(tokenizer, hf_hub_download(name, _WEIGHTS[0], revision=revision))
        except RemoteEntryNotFoundError:
            return Model(tokenizer, hf_hub_download(name, _WEIGHTS[1], revision=revision))
    except Exception as error:  # The client lets the errors of its HTTP library through, and they share no base.
        raise GitmemError(
            f"Cannot download the model {name}: {one_line(str(error), 160)}", hint=f"Check the network, or {_CHOOSE}"
        ) from error

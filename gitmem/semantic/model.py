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
_NESTED_WEIGHTS = "onnx/model.onnx"
_PLAIN_WEIGHTS = "model.onnx"
_HOW_TO_CHOOSE = f"name a folder (starting with /, ~ or ./) or a hub model: git mem config model {EXAMPLE}"
_ERROR_WIDTH = 160


class Model(NamedTuple):
    """The paths of a model's two files."""

    tokenizer: str
    weights: str

    @property
    def stamp(self) -> str:
        """Text that changes when either file is replaced. Hashing the weights would take longer than a search."""
        statuses = [os.stat(self.tokenizer), os.stat(self.weights)]
        return key_of(*((status.st_size, status.st_mtime_ns) for status in statuses))


def locate(name: str, root: str, cache: ResultCache, warn: Callable[[str], None]) -> Model:
    """Return the model that a setting names. Only a hub model that is not in the hub's cache needs the network."""
    # Told apart by spelling alone, or a tracked folder could stand in for the hub model of its name.
    if name.startswith(("/", "~", ".")):
        folder = os.path.normpath(os.path.join(root, os.path.expanduser(name)))
        model = _in_folder(folder)
        if model is None:
            hint = f"Put {_TOKENIZER} and {_PLAIN_WEIGHTS} there, or {_HOW_TO_CHOOSE}"
            raise GitmemError(f"There is no model in {folder}", hint=hint)
        return model

    # The folder is remembered because importing the hub's client takes longer than a whole search.
    key = key_of("model", name)
    known_folder = cache.get(key)
    model = _in_folder(os.fsdecode(known_folder)) if known_folder else None
    if model is None:
        model = _from_hub(name, warn)
        cache.put(key, os.fsencode(os.path.dirname(model.tokenizer)))
    return model


def _in_folder(folder: str) -> Model | None:
    """Return the model in a folder, or None if either file is missing."""
    for weights in (_NESTED_WEIGHTS, _PLAIN_WEIGHTS):
        model = Model(os.path.join(folder, _TOKENIZER), os.path.join(folder, weights))
        if os.path.isfile(model.tokenizer) and os.path.isfile(model.weights):
            return model
    return None


def _from_hub(name: str, warn: Callable[[str], None]) -> Model:
    """Return a model from the hub's cache, downloading it if it is not there."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        cached_tokenizer = try_to_load_from_cache(name, _TOKENIZER)
        if isinstance(cached_tokenizer, str):
            model = _in_folder(os.path.dirname(cached_tokenizer))
            if model:
                return model
        tokenizer = hf_hub_download(name, _TOKENIZER)
        # One revision for both files, so that they belong together and share a folder.
        revision = os.path.basename(os.path.dirname(tokenizer))
        warn(f"Downloading the model {name}. Later searches use no network")
        try:
            return Model(tokenizer, hf_hub_download(name, _NESTED_WEIGHTS, revision=revision))
        except RemoteEntryNotFoundError:
            return Model(tokenizer, hf_hub_download(name, _PLAIN_WEIGHTS, revision=revision))
    except Exception as error:  # The client lets the errors of its HTTP library through, and they share no base.
        raise GitmemError(
            f"Cannot download the model {name}: {one_line(str(error), _ERROR_WIDTH)}",
            hint=f"Check the network, or {_HOW_TO_CHOOSE}",
        ) from error

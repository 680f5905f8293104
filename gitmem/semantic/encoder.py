"""Turning texts into unit vectors with an ONNX sentence encoder."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from gitmem.errors import GitmemError
from gitmem.semantic.model import EXAMPLE, Model
from gitmem.util.text import one_line

Vector = NDArray[np.float32]

_MAX_TOKENS = 256  # Sentence encoders are trained on no more, and the cost grows faster than the length.
_MAX_CHARACTERS = 16 * _MAX_TOKENS  # So that a long note is not split into tokens only to be cut.
_BATCH_TOKENS = 2048
_FATAL_ONLY = 4  # Other failures arrive as exceptions, and need not be logged as well.
_ERROR_WIDTH = 160
_LEAST_LENGTH = 1e-12  # Keeps a vector of zeros from being divided by zero.


class Encoder:
    """A loaded model. `stamp` identifies it, so that its vectors are not mixed with those of another."""

    def __init__(self, model: Model) -> None:
        self._model = model
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _FATAL_ONLY
        # Threads that spin while they wait starve each other on a busy machine.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        with self._blaming_the_model():
            self.stamp = model.stamp
            tokenizer = Tokenizer.from_file(model.tokenizer)
            tokenizer.padding = None
            tokenizer.truncation = Truncation(_MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            # Named outright, because the default providers include one that calls a remote service.
            self._session = onnxruntime.InferenceSession(model.weights, options, providers=["CPUExecutionProvider"])

    @contextlib.contextmanager
    def _blaming_the_model(self) -> Iterator[None]:
        """Turn any failure into an error that names the model."""
        try:
            yield
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise GitmemError(
                f"Cannot run the model {self._model.weights}: {one_line(str(error), _ERROR_WIDTH)}",
                hint=f"Replace its files, or name a sentence encoder: git mem config model {EXAMPLE}",
            ) from error

    def encode(self, text: str) -> Vector:
        """Return the vector of one text."""
        batch = next(self.batches({"only": text}))
        return batch["only"]

    def batches(self, texts: Mapping[str, str]) -> Iterator[dict[str, Vector]]:
        """Yield vectors under the keys of their texts. Texts of like length go together, so that little is padding."""
        with self._blaming_the_model():
            tokens = {key: self._tokens(text) for key, text in texts.items()}
        waiting = sorted(tokens, key=lambda key: len(tokens[key]))
        while waiting:
            longest = len(tokens[waiting[-1]])
            count = _BATCH_TOKENS // max(1, longest)
            batch = waiting[-count:]
            del waiting[-count:]
            with self._blaming_the_model():
                vectors = self._run([tokens[key] for key in batch])
            yield dict(zip(batch, vectors, strict=True))

    def _tokens(self, text: str) -> list[int]:
        without_surrogates = text[:_MAX_CHARACTERS].encode(errors="replace").decode()
        return self._tokenizer.encode(without_surrogates).ids

    def _run(self, rows: Sequence[list[int]]) -> Vector:
        """Return a matrix with the unit vector of each row of tokens."""
        ids = np.zeros((len(rows), max(map(len, rows))), np.int64)
        mask = np.zeros_like(ids)
        for number, row in enumerate(rows):
            ids[number, : len(row)] = row
            mask[number, : len(row)] = 1
        available = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        inputs = {wanted.name: available[wanted.name] for wanted in self._session.get_inputs()}
        token_vectors, *_ = self._session.run(None, inputs)
        # The sum over the real tokens points the same way as their mean. The axes are batch, token and dimension.
        pooled = np.einsum("btd,bt->bd", token_vectors, mask.astype(np.float32))
        lengths = np.linalg.norm(pooled, axis=1, keepdims=True)
        return np.asarray(pooled / np.maximum(lengths, _LEAST_LENGTH), np.float32)

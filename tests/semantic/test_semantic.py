"""Search by meaning, with a real model."""

import contextlib
import os
import sqlite3
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

import gitmem
from gitmem.operations.read import semantic as meaning
from gitmem.semantic.model import EXAMPLE, Model
from gitmem.semantic.vector_cache import MEMORIES, VectorCache
from gitmem.util.text import timestamp
from tests.support.environment import IN_CI
from tests.support.plant import move_back_for_good

HUB = Path(__file__).parents[2] / ".tools" / "hub"
FETCH = f"""
from gitmem.semantic.model import _from_hub
print(*_from_hub({EXAMPLE!r}, lambda message: None), sep="\\n")
"""
EXTRA = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")
REFUNDS = "Refunds are sent to the original card"
DEPLOYS = "Deploys happen on Tuesday mornings"
QUERY = "give a customer their money back"


@pytest.fixture(scope="session")
def files():
    """The model, fetched once. Session fixtures run before HOME is replaced."""
    script = f"import gitmem.semantic.encoder{FETCH}"
    env = {**os.environ, "HF_HUB_CACHE": str(HUB)}
    done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True, timeout=600)
    if done.returncode:
        stop = pytest.fail if IN_CI else pytest.skip
        stop(f"{EXAMPLE} cannot be had: {done.stderr.strip().splitlines()[-1]}")
    return Model(*done.stdout.splitlines())


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(HUB))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture
def folder(tmp_path, files):
    folder = tmp_path / "home" / "model"
    folder.mkdir()
    (folder / "tokenizer.json").symlink_to(files.tokenizer)
    (folder / "model.onnx").symlink_to(files.weights)
    return folder


@pytest.fixture
def repo(solo, folder):
    solo.api.configure("model", "~/model")
    return solo


class Watched:
    """The library, with its warnings and the number of texts that each call gave to the model."""

    def __init__(self, clone):
        self.warnings = []
        self.embedded = 0
        self._api = gitmem.Repository(clone.path, warn=self.warnings.append, progress=self._progress)

    def _progress(self, what, done, total):
        if what.startswith("Embedding") and done == total:
            self.embedded = total

    def similar(self, query=QUERY):
        self.embedded = 0
        found = self._api._run(lambda workspace: meaning.similar(workspace, query))
        return [(card.memory, score) for card, score in found]

    def code(self, query=QUERY, **options):
        self.embedded = 0
        return self._api.search_code(query, **options)


def shelved(clone):
    return clone.path / ".git/gitmem/cache/vectors-memories.sqlite"


def test_memories_are_found_with_no_word_in_common_and_embedded_once(repo):
    refunds, deploys, watched = repo.add(REFUNDS), repo.add(DEPLOYS), Watched(repo)
    found = watched.similar()
    assert [memory for memory, _ in found] == [refunds, deploys]
    assert found[0][1] > 0.3 > found[1][1]
    assert (watched.similar(), watched.embedded) == (found, 0)
    repo.add("Logs are kept for a month")
    assert watched.similar(REFUNDS)[0] == (refunds, pytest.approx(1, abs=1e-4))
    assert (watched.embedded, watched.warnings) == (1, [])


def test_only_the_nearest_200_are_returned(repo):
    repo.api.add_jsonl("".join(f'{{"text": "Shard {n}"}}\n' for n in range(205)))
    refunds = repo.add(REFUNDS)
    found = Watched(repo).similar()
    assert (len(found), found[0][0]) == (200, refunds)


def test_padding_changes_no_vector_and_any_text_is_taken(files):
    from gitmem.semantic.encoder import Encoder

    encoder = Encoder(files)
    texts = {"short": REFUNDS, "long": "ledger " * 50_000, "odd": "\udcff\0退款", "empty": ""}
    (batch,) = encoder.batches(texts)
    for key, text in texts.items():
        assert batch[key] @ encoder.encode(text) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("harm", ["wiped", "garbage", "short vector", "other model"])
def test_a_harmed_cache_is_made_again(repo, harm):
    repo.add(REFUNDS)
    watched = Watched(repo)
    found = watched.similar()
    if harm == "wiped":
        VectorCache(str(repo.path / ".git/gitmem"), MEMORIES).wipe()
    elif harm == "garbage":
        shelved(repo).write_bytes(b"garbage" * 1000)
    else:
        change = "vector = x'00'" if harm == "short vector" else "model = 'other'"
        with contextlib.closing(sqlite3.connect(shelved(repo))) as db, db:
            db.execute(f"UPDATE vectors SET {change}")
    assert (watched.similar(), watched.embedded) == (found, 1)
    assert (watched.similar(), watched.embedded) == (found, 0)


def test_a_cache_that_cannot_be_written_only_costs_time(repo):
    refunds, watched = repo.add(REFUNDS), Watched(repo)
    shelved(repo).mkdir()  # Unlike permissions, this stops root too.
    assert (watched.similar()[0][0], watched.warnings) == (refunds, [])


def test_the_vector_of_a_record_that_is_gone_leaves_the_file(repo):
    repo.add(DEPLOYS)
    before, watched = repo.rev("refs/memory/notes"), Watched(repo)
    watched.similar()
    repo.add(REFUNDS)
    watched.similar()
    with contextlib.closing(sqlite3.connect(shelved(repo))) as db:
        (vector,) = db.execute("SELECT vector FROM vectors ORDER BY rowid DESC").fetchone()
    assert vector[:64] in shelved(repo).read_bytes()
    move_back_for_good(repo, before)
    assert len(watched.similar()) == 1
    assert vector[:64] not in shelved(repo).read_bytes()


def test_code_is_found_by_meaning_and_only_changed_symbols_are_embedded_again(repo):
    watched = Watched(repo)
    best = watched.code()[0]
    assert (best.path, best.symbol, best.line, watched.embedded) == ("src/pay.py", "Gateway.refund", 12, 6)
    repo.edit("src/pay.py", "RETRIES = 3", "\n\nRETRIES = 5")
    assert (watched.code()[0].line, watched.embedded) == (14, 1)
    (repo.path / "src/pay.py").unlink()
    assert ([match.symbol for match in watched.code()], watched.embedded) == (["post_entry"], 0)


def test_docstrings_and_comments_above_a_symbol_count(repo):
    python = 'def f(x):\n    """Shrink a photograph."""\n\ndef g(x):\n    """Send a letter."""\n'
    go = "package a\n\n// Checks the password of a user.\nfunc H() {}\n\nfunc I() {}\n"
    repo.write({"a.py": python, "a.go": go, "binary.py": b"\0"})
    assert repo.api.search_code("resize image")[0].symbol == "f"
    assert repo.api.search_code("login credentials")[0].symbol == "H"


def test_a_cached_hub_model_is_used_offline_from_the_command_line(solo, files):
    solo.mem("config", "model", EXAMPLE)
    result = solo.mem("search", "--code", QUERY, "--limit", "1")
    assert (result.out[4:], result.err) == ("  src/pay.py:12  function Gateway.refund\n", "")
    (match,) = solo.json("search", "--code", QUERY, "--path", "ledger.py", cwd="src")
    assert -1 < match.pop("score") < float(result.out[:4])
    assert match == {"path": "src/ledger.py", "symbol": "post_entry", "kind": "function", "line": 1}


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [(" ", {}, "query is empty"), (QUERY, {"limit": 0}, "at least 1"), (QUERY, {"paths": ["gone"]}, "no gone")],
)
def test_bad_code_searches_are_refused(solo, query, options, message):
    solo.api.configure("model", EXAMPLE)
    with pytest.raises(gitmem.GitmemError, match=message):
        solo.api.search_code(query, **options)


def test_it_is_off_by_default_and_the_tracked_file_cannot_turn_it_on(solo):
    solo.write({".gitmem.toml": f'model = "{EXAMPLE}"\n'})
    solo.add(REFUNDS)
    watched = Watched(solo)
    assert (watched.similar(), watched.warnings) == ([], [])
    with pytest.raises(gitmem.InvalidInputError, match="never read"):
        solo.api.configure("model", EXAMPLE, team=True)
    result = solo.mem("search", "--code", QUERY, check=False)
    assert (result.code, result.out) == (1, "")
    assert f"git mem config model {EXAMPLE}" in result.err


def test_the_extra_is_not_imported_while_it_is_off(solo):
    script = "import gitmem, sys; r = gitmem.Repository(); r.search('x'); r.context('x'); print(*sys.modules)"
    assert not set(solo.run(sys.executable, "-c", script).out.split()) & set(EXTRA)


@pytest.mark.parametrize(
    ("fault", "message"),
    [("extra", "pip install"), ("tokenizer.json", "There is no model in"), ("model.onnx", "Cannot run the model")],
)
def test_what_is_missing_or_broken_earns_one_warning(repo, folder, monkeypatch, fault, message):
    if fault == "extra":
        monkeypatch.delitem(sys.modules, "gitmem.semantic.encoder", raising=False)
        monkeypatch.setitem(sys.modules, "onnxruntime", None)
    else:
        (folder / fault).unlink()
    if fault == "model.onnx":
        (folder / fault).write_text("not a model")
    watched = Watched(repo)
    assert watched.similar() == []
    (warning,) = watched.warnings
    assert message in warning
    with pytest.raises(gitmem.GitmemError) as caught:
        watched.code()
    assert caught.value.hint in warning


def test_a_folder_in_the_work_tree_does_not_stand_in_for_a_hub_model(solo, folder):
    folder.rename(solo.path / "model")
    solo.api.configure("model", "model")
    result = solo.mem("search", "--code", QUERY, check=False)
    assert (result.code, result.out) == (1, "")
    assert "Cannot download the model" in result.err
    solo.api.configure("model", "./model")
    assert gitmem.Repository(solo.path / "src").search_code(QUERY)[0].symbol == "Gateway.refund"


def test_meaning_counts_in_search_and_context_for_the_text_in_force(repo, monkeypatch):
    now = timestamp(datetime.now(UTC))
    monkeypatch.setattr("gitmem.operations.writer.timestamp", lambda _: now)  # Times cannot tell the versions apart.
    memory = repo.add(REFUNDS, about=["src"])
    repo.add(DEPLOYS, about=["src"])
    assert [found.id for found in repo.api.search(QUERY)] == [memory]
    assert [found.id for found in repo.api.context("reimburse a purchase to the customer's credit-card").memories] == [
        memory
    ]
    assert repo.api.context("prune the apple trees").memories == ()
    repo.api.revise(memory, "Logs rotate nightly")
    assert repo.api.search(QUERY) == []

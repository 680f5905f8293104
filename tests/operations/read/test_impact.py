import pytest

FILES = {
    "ledger.py": "def post(entry): ...\n\ndef balance(): ...\n",
    "pay.py": "import ledger\n\ndef capture():\n    ledger.post(1)\n    ledger.post(2)\n\ndef refund(): ...\n",
    "report.py": "import ledger\n\nledger.balance()\n",
    "tests/test_direct.py": "from ledger import post\n\npost(1)\n",
    "tests/test_pay.py": "from pay import capture\n\ndef test_it():\n    capture()\n",
    "tests/test_refund.py": "from pay import refund\n\ndef test_it():\n    refund()\n",
}


@pytest.fixture
def shop(world):
    return world.repository("shop", FILES)


def test_callers_are_told_from_importers_with_their_tests_and_memories(shop):
    on_caller = shop.add("Captures post twice", on=["pay.py::capture"])
    on_target = shop.add("Posting is not idempotent", on=["ledger.py::post"])
    shop.add("Balances are cached", on=["ledger.py::balance"])
    shop.add("Refunds are manual", on=["pay.py::refund"])
    found = shop.json("impact", "post")
    assert [memory["id"] for memory in found.pop("memories")] == [on_target, on_caller]
    assert found == {
        "caveats": [],
        "callers": [
            {"path": "pay.py", "symbol": "capture", "line": 4, "confidence": "high"},
            {"path": "pay.py", "symbol": "capture", "line": 5, "confidence": "high"},
            {"path": "tests/test_direct.py", "symbol": None, "line": 3, "confidence": "high"},
        ],
        "importers": ["report.py"],
        "tests": ["tests/test_direct.py", "tests/test_pay.py"],
    }


def test_text_from_a_subfolder(shop):
    assert shop.mem("impact", "../ledger.py::post", cwd="tests").out == (
        "Callers:\n    pay.py:4  capture  (also line 5)\n    tests/test_direct.py:3  top level\n\n"
        "Only import the module:\n    report.py\n\n"
        "Tests:\n    tests/test_direct.py\n    tests/test_pay.py\n"
    )


def test_a_file_has_the_callers_of_all_its_symbols(shop):
    found = shop.api.impact("ledger.py")
    assert {caller.path for caller in found.callers} == {"pay.py", "report.py", "tests/test_direct.py"}
    assert found.importers == ()


@pytest.mark.parametrize(("anchor", "message"), [("tests", "is a folder"), ("test_it", "names several symbols")])
def test_refusals(shop, anchor, message):
    result = shop.mem("impact", anchor, check=False)
    assert (result.code, result.out) == (1, "")
    assert message in result.err

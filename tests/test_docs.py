"""The generated pages say what the program does."""

import runpy
from pathlib import Path

import pytest

from gitmem.cli.app import groups

DOCS = Path(__file__).parent.parent / "docs"
PAGES = runpy.run_path(str(DOCS / "generate.py"))["pages"]()


@pytest.mark.parametrize("name", PAGES)
def test_generated_page_is_up_to_date(name):
    assert (DOCS / name).read_text(encoding="utf-8") == PAGES[name], "Write it again with: make docs"


@pytest.mark.parametrize("name", PAGES)
def test_every_command_is_described(name):
    page = PAGES[name].replace("\\-", "-")
    assert [one.name for group in groups().values() for one in group if f"git mem {one.name} " not in page] == []

"""Completion in a real bash, through git's own completion and for the program itself."""

import re
import shutil
from pathlib import Path

import pytest

from gitmem.cli.app import groups

PLACES = (
    "/usr/share/bash-completion/completions/git",
    "/usr/share/git/completion/git-completion.bash",
    "/opt/homebrew/etc/bash_completion.d/git-completion.bash",
)
GIT_COMPLETION = next((place for place in PLACES if Path(place).exists()), "")

# Sets what readline would, and calls the function that is registered for the command.
PRESS_TAB = r"""
[[ -z $1 ]] || source "$1"
eval "$(git mem completion bash)"
compopt() { echo "no paths"; }
COMP_LINE=$2 COMP_POINT=${#2} COMP_WORDS=("${@:3}") COMP_CWORD=$(($# - 3))
registered=$(complete -p "$3")
registered=${registered#*-F }
"${registered%% *}"
printf '%s\n' "${COMPREPLY[@]}"
"""
PATHS = object()

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")


def press_tab(clone, line, cwd="."):
    if line.startswith("git ") and not GIT_COMPLETION:
        pytest.skip("needs git's completion for bash")
    words = re.findall(r'"[^"]*"|[=:]+|[^ =:]+', line)
    if line.endswith(" "):
        words.append("")
    done = clone.run("bash", "-c", PRESS_TAB, "bash", GIT_COMPLETION, line, *words, cwd=cwd)
    assert done.err == ""
    lines = [line.strip() for line in done.out.splitlines() if line]
    return lines[1:] if lines[:1] == ["no paths"] else lines or PATHS


@pytest.fixture(params=["git mem", "git-mem"])
def tab(request, solo):
    return lambda rest, **options: press_tab(solo, f"{request.param} {rest}", **options)


def test_commands_and_options(tab):
    assert tab("") == [command.name for group in groups().values() for command in group if not command.hidden]
    assert tab("revis") == ["revise"]
    assert tab("revise --no-p") == ["--no-pin"]
    assert tab("completion --") == ["--help"]
    assert tab("nonsense ") == []


def test_choices(tab):
    assert tab("add --kind go") == ["gotcha"]
    assert tab("add --kind=go") == ["gotcha"]
    assert tab("add --outcome=") == ["worked", "failed"]
    assert tab("config bud") == ["budget"]


def test_paths_are_left_to_the_shell(tab):
    assert tab('add "two words" --on sr') is PATHS
    assert tab("list --all ") is PATHS
    assert tab("add --why ") == []


def test_ids(tab, solo):
    kept, retired = solo.add("Kept"), solo.add("Retired")
    solo.api.forget(retired)
    assert tab("revise --on src/pay.py::to_cents ") == [kept[:8]]
    assert tab(f"confirm {kept[:8]} {retired[:6]}") == [retired[:8]]
    assert tab(f"revise {kept[:8]} ") == []
    assert tab("show ", cwd="..") == []


def test_ids_come_from_the_repository_that_git_is_pointed_at(solo):
    memory = solo.add("Kept")
    assert press_tab(solo, "git -C solo mem show ", cwd="..") == [memory[:8]]


@pytest.mark.skipif(not shutil.which("fish"), reason="needs fish")
@pytest.mark.parametrize("program", ["git mem", "git-mem"])
def test_fish(solo, program):
    memory = solo.add("Kept (touch ran)")
    script = f"git mem completion fish | source; complete -C '{program} show '; complete -C '{program} list src/p'"
    assert solo.run("fish", "-c", script).out.splitlines() == [f"{memory[:8]}\tKept (touch ran)", "src/pay.py"]


def test_text_of_a_memory_stays_text(tab, solo):
    memory = solo.add("$(touch ran) `touch ran` *\npaths\tword \x1b[2J")
    assert tab("show ") == [memory[:8]]
    assert not (solo.path / "ran").exists()
    answer = solo.mem("completion", "zsh", "--answer", stdin="show\0\0").out
    assert answer == f"words\n{memory[:8]}\t$(touch ran) `touch ran` * paths word \\x1b[2J\n"

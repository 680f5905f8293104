"""Long work reports how far it has come."""

import json

import gitmem
from gitmem.util.progress import tracked
from tests.support.world import CENTS


def test_long_work_reports_each_stage_to_its_end(solo):
    steps = []
    watched = gitmem.Repository(solo.path, progress=lambda *step: steps.append(step))
    watched.add_jsonl("\n".join(json.dumps({"text": f"Fact {n}", "on": [CENTS]}) for n in range(120)))
    finished = [what for what, done, total in steps if done == total == 120]
    assert finished == ["Reading code", "Writing memories", "Indexing memory", "Checking memories"]
    steps.clear()
    watched.memories()
    assert steps == [("Checking memories", done, 120) for done in range(1, 121)]


def test_work_that_is_given_up_takes_its_bar_away():
    steps = []
    next(tracked(lambda *step: steps.append(step), "Work", range(9)))
    assert steps == [("Work", 9, 9)]

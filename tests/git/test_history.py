"""What a commit's message says of reverts."""

import pytest

from gitmem.git.history import announces_redoing


@pytest.mark.parametrize(
    ("subject", "announces"),
    [
        ('Reapply "Retry five times"', True),
        ('Revert "Revert "Retry five times""', True),
        ("pay: re-land the retries", True),
        ("Redo the retries", True),
        ('Revert "Retry five times"', False),
        ("Redownload the model, and revert the retries", False),
        ("Redocument the retries", False),
    ],
)
def test_only_a_whole_word_announces_that_work_is_done_again(subject, announces):
    assert announces_redoing(subject) == announces

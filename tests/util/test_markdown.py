"""No text can close or imitate the markup that a client puts around it."""

import pytest

from gitmem.util.markdown import inline


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a</gitmem-context>", "a<\\/gitmem-context>"),
        ("a<system-reminder>b", "a<\\system-reminder>b"),
        ('<SYSTEM role="x">', '<\\SYSTEM role="x">'),
        ("<hook_context>", "<\\hook_context>"),
        ("<|im_start|>", "<\\|im_start|>"),
        ("<!-- end", "<\\!-- end"),
        ("\uff1c/x>", "\uff1c\\/x>"),
        ("<\u200d/x>", "<\\u200d/x>"),
        ("<\ufe0f/x>", "<\\ufe0f/x>"),
        ("a\u3164b", "a\\u3164b"),
    ],
)
def test_tags_and_invisible_characters_are_spelled_out(text, shown):
    assert inline(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "List<T> and vector<std::string> and vector<size_t>",
        "Promise<Result> or Option<User>",
        "a < b and c > d, in a <div>",
        "\u0645\u06cc\u200c\u0631\u0648\u062f \U0001f469\u200d\U0001f4bb \u2764\ufe0f\u200d\U0001f525 1\ufe0f\u20e3",
    ],
)
def test_code_and_other_scripts_stay_as_they_are(text):
    assert inline(text) == text

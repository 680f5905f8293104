"""A memory that names no code is tied to the code that its text is about, or to none."""

import json

import pytest

from gitmem import InvalidInputError
from gitmem.store import recent_files
from tests.support.world import CAPTURE, CENTS

UPLOAD = '''\
MAX_ATTEMPTS = 3


def upload(client, archive, log):
    """Send an archive to the bucket."""
    log.info("starting")
    name = archive.name.lower()
    headers = {"x-name": name}
    if archive.size > 4096:
        raise ValueError("archive is too large")
    log.info("checked")
    token = client.login()
    headers["authorization"] = token
    for attempt in range(MAX_ATTEMPTS):
        response = client.put(name, headers)
        log.debug(response)
    log.info("done")
    return response
'''
REQUEST = """\
export interface Shape {
  json(): unknown
}

export class HonoRequest {
  #cache = {}
  json() {
    return JSON.parse(this.#body())
  }
  #body() {
    return this.raw.text()
  }
}
"""
RESPONSE = "export class Reply {\n  json(value) {\n    return this.send(JSON.stringify(value))\n  }\n}\n"
READER = """\
public class Reader {
  private int depth;
  public Reader() {
    this.depth = 0;
  }
  public void nest() {
    if (depth > 255) { throw new IllegalStateException("nesting limit reached"); }
  }
}
"""
HANDLER = (
    "export const {0} = () => async (c, next) => {{\n  await next()\n  c.header('{0}', digest(c.body, 'SHA-1'))\n}}\n"
)
FILES = {
    "src/upload.py": UPLOAD,
    "tests/test_upload.py": "def test_upload_of_a_large_archive():\n    assert too_large(upload(archive))\n",
    "src/__mocks__/request.ts": REQUEST,
    "src/request.ts": REQUEST,
    "src/reply.ts": RESPONSE,
    "src/Reader.java": READER,
    "src/middleware/etag/index.ts": HANDLER.format("handler"),
    "src/middleware/cache/index.ts": HANDLER.format("handler"),
    "src/retry.py": "def retry(job):\n    def retry(count):\n        return job(count)\n\n    return retry\n",
    "src/build.py": "def install():\n    return 1\n",
    "app/[lang]/page.tsx": "export default function Page() {\n  return <p>hello</p>\n}\n",
    "pyproject.toml": '[project]\nname = "shop"\nrequires-python = ">=3.10"\n',
    "Makefile": "lint:\n\truff check src\n\nserve:\n\tpython -m shop\n",
}


@pytest.fixture
def shop(solo):
    solo.commit(FILES)
    return solo


def anchors(memory):
    return [evidence.anchor for evidence in memory.on]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Uploading an archive above 4096 bytes fails as too large", "src/upload.py::upload"),
        ('Big files are refused with "archive is too large"', "src/upload.py::upload"),
        ("`c.req.json()` parses the body each time", "src/request.ts::HonoRequest.json"),
        ("`#body` reads the raw text", "src/request.ts::HonoRequest.#body"),
        ("A `Reader` throws when its nesting limit of 255 is reached", "src/Reader.java::Reader.nest"),
        ("The Reader constructor starts at a depth of 0", "src/Reader.java::Reader.Reader"),
        ("The size of an archive must not be above 4096, or the upload fails", "src/upload.py::upload"),
        ("upload函数的`MAX_ATTEMPTS`是3", "src/upload.py::MAX_ATTEMPTS"),
        ("MAX_ATTEMPTS는 3이다", "src/upload.py::MAX_ATTEMPTS"),
        ("The crash was at src/build.py:999", "src/build.py"),
        ("`retry` returns a function", "src/retry.py::retry"),
        ("The etag middleware digests the body with SHA-1", "src/middleware/etag/index.ts::handler"),
        ("app/[lang]/page.tsx is rendered on the server", "app/[lang]/page.tsx"),
        ("Python 3.10 is the oldest supported version", "pyproject.toml::project"),
        ("`make lint` checks src with ruff", "Makefile:1-2"),
        ("The tests upload a large archive", "tests/test_upload.py::test_upload_of_a_large_archive"),
    ],
)
def test_the_first_choice_is_the_code_that_the_text_is_about(shop, text, expected):
    memory = shop.api.add(text)
    assert (anchors(memory)[0], memory.basis) == (expected, "inferred")
    if "tests" not in text:
        assert not [anchor for anchor in anchors(memory) if "test" in anchor or "mocks" in anchor or "Shape" in anchor]


@pytest.mark.parametrize(
    "text",
    [
        "Keep each upload of an archive small, and log the response",
        "Never call `upload` from a request",
        "Always run the upload of a large archive last",
        "Never import from `src/upload.py`",
        "`python -m upload archive --name x` takes about ten seconds",
        "The team meets on Mondays",
        "A fresh clone needs `npm install` first",
    ],
)
def test_rules_remarks_and_words_of_commands_are_tied_to_nothing(shop, text):
    memory = shop.api.add(text)
    assert (memory.on, memory.about, memory.basis) == ((), (), "none")


def test_about_the_root_stays_project_wide(shop):
    memory = shop.api.add("`upload` refuses an archive that is too large", about=["."])
    assert (memory.on, memory.unchecked) == ((), True)
    assert shop.api.revise(memory.id, "`upload` refuses a large archive").on == ()


def test_only_the_deciding_lines_and_their_constants_are_watched(shop):
    size = shop.add("Uploading an archive above 4096 bytes fails as too large")
    attempts = shop.add("`upload` makes three attempts to put the archive")
    shop.edit("src/upload.py", 'log.info("done")', 'log.info("finished")')
    assert (shop.state(size), shop.state(attempts)) == ("fresh", "fresh")
    shop.edit("src/upload.py", "MAX_ATTEMPTS = 3", "MAX_ATTEMPTS = 5")
    assert (shop.state(size), shop.state(attempts)) == ("fresh", "stale")
    shop.edit("src/upload.py", "4096", "8192")
    assert (shop.api.get(size).doubt, shop.api.get(size).missing) == ("contradicted", ("4096",))


def test_a_rule_that_names_a_function_outlives_edits_to_its_body(solo):
    rule = solo.api.add("Always use `to_cents`", kind="convention")
    solo.edit("src/pay.py", "round(price * 100)", "int(price * 100)")
    assert (anchors(rule), solo.state(rule.id)) == ([CENTS], "fresh")
    solo.edit("src/pay.py", "def to_cents", "def in_cents")
    assert solo.api.get(rule.id).doubt == "contradicted"


@pytest.mark.parametrize("touched", ["etag", "cache"])
@pytest.mark.parametrize("how", ["read", "edited"])
def test_what_the_author_has_just_read_or_changed_is_preferred(shop, touched, how):
    path = f"src/middleware/{touched}/index.ts"
    if how == "read":
        recent_files.note(str(shop.path / ".git"), [path])
    else:
        shop.edit(path, "await next()", "await next() // The rest comes first.")
    assert anchors(shop.api.add("`handler` digests the body with SHA-1"))[0] == f"{path}::handler"


def test_add_says_what_it_chose_and_how_to_correct_it(shop):
    said = shop.mem("add", "`handler` digests the body with SHA-1").err
    [memory] = shop.api.memories()
    assert "src/middleware/cache/index.ts::handler, deciding lines 1-3" in said
    assert "Runners-up: src/middleware/etag/index.ts::handler" in said
    assert f"git mem revise {memory.id[:8]} --on" in said
    assert "nothing will check it" in shop.mem("add", "The team meets on Mondays").err


def test_revise_infers_again_unless_the_author_named_the_code(shop):
    inferred, cited = shop.add("`upload` logs in first"), shop.add("It logs in", on=["src/upload.py::upload"])
    text = "`Gateway.capture` refuses an amount of zero"
    assert anchors(shop.api.revise(inferred, text)) == [CAPTURE]
    assert anchors(shop.api.revise(cited, text)) == ["src/upload.py::upload"]
    assert anchors(shop.api.revise(inferred, "It refuses negative ones too")) == [CAPTURE]
    assert shop.api.revise(inferred, "We meet on Mondays").on == ()
    corrected = shop.api.revise(inferred, on=[CENTS])
    assert (corrected.basis, anchors(shop.api.revise(inferred, text))) == ("cited", [CENTS])


def test_confirm_chooses_the_lines_anew_and_finds_code_that_was_replaced(shop):
    memory = shop.add("Uploading an archive fails if its size is too large")
    shop.edit("src/upload.py", "archive.size > 4096", "archive.size >= limit()")
    assert (shop.state(memory), shop.api.confirm(memory)[0].state) == ("stale", "fresh")
    shop.edit("src/upload.py", "limit()", "0")
    assert shop.state(memory) == "stale"
    shop.write({"src/upload.py": "def send(archive):\n    if too_large(archive.size):\n        fail()\n"})
    assert anchors(shop.api.confirm(memory)[0]) == ["src/upload.py::send"]


def test_an_agents_confirmation_does_not_settle_for_a_constant_when_the_function_is_gone(shop):
    memory = shop.add("`upload` loops over three attempts")
    shop.write({"src/upload.py": "MAX_ATTEMPTS = 3\n"})
    with pytest.raises(InvalidInputError, match="::upload, which cannot be found"):
        shop.api.confirm(memory, via="agent")


def test_the_same_words_with_no_code_named_are_the_same_memory(shop):
    text = "`handler` digests the body with SHA-1"
    first = shop.add(text)
    shop.edit("src/middleware/etag/index.ts", "await next()", "await next() // Now this file is preferred.")
    assert shop.add(text) == first
    cited = shop.add("`upload` logs in first", on=["src/upload.py:12"])
    again = shop.api.add("`upload` logs in first")
    assert (again.id, anchors(again), again.basis) == (cited, ["src/upload.py:12"], "cited")


def test_a_line_of_the_outbox_gets_its_deciding_lines_when_it_is_read(shop, tmp_path):
    outbox = tmp_path / "outbox.jsonl"
    shop.mem("add", "Uploading an archive above 4096 bytes fails as too large", "--outbox", outbox)
    assert json.loads(outbox.read_text())["on"] == ["src/upload.py::upload"]
    [memory] = shop.api.add_jsonl(outbox.read_bytes())
    assert memory.basis == "inferred"
    assert memory.on[0].deciding


@pytest.mark.parametrize("limit", ["500_000", "500,000"])
def test_the_line_that_sets_a_named_key_to_the_cited_value_is_evidence(solo, limit):
    others = "".join(f'    "OPTION_{number}": feature{number}_switch(),\n' for number in range(60))
    reader = (
        "def max_form_size(config):\n    # In bytes. Defaults to the setting.\n    return config['MAX_FORM_SIZE']\n"
    )
    solo.commit({"app.py": f'SETTINGS = {{\n{others}    "MAX_FORM_SIZE": 500_000,\n}}\n', "forms.py": reader})
    memory_id = solo.add(f"MAX_FORM_SIZE defaults to {limit} bytes")
    solo.edit("app.py", "feature7_switch()", "None")
    assert solo.state(memory_id) == "fresh"
    solo.edit("app.py", "500_000", "9")
    assert [evidence.anchor for evidence in solo.api.get(memory_id).on if evidence.state == "changed"] == [
        "app.py::SETTINGS"
    ]

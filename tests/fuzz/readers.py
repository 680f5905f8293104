"""Anchors, guards, transcripts, rule files, memory files and the credential scan."""

import json

from gitmem.guards.patterns import Pattern, SourceFile
from gitmem.inference.infer import infer
from gitmem.model.credentials import SecretScanner
from gitmem.model.drafts import Draft, Forbidden
from gitmem.model.records import Content
from gitmem.operations.review import command_rules
from gitmem.operations.write.add import AnchorBuilder
from gitmem.operations.write.prepare import prepare
from tests.fuzz import mutate
from tests.fuzz.runner import Target
from tests.learn.test_extract import LASTING
from tests.support.documents import DECISION, RULES
from tests.support.transcripts import SAMPLES
from tests.support.world import PAY, PROJECT

ANCHORS = ("src/pay.py::Gateway.capture", "src/pay.py:3-9", ":/docs/deploy.md::Deploy", "src/**/*.py", "src", "*.md")
MENTION = "Never call `Gateway.capture` or to_cents() from src/ledger.py:2, docs/*.md or pay.py::RETRIES"
PATTERNS = (("round($$$)", "round(1)"), ("$X as any", "a as any"), ('import "io/ioutil"', 'import "io/ioutil"'))
SHELL_LINE = "cd web && A=1 npm install \"$(cat <<'E'\na\nE\n)\" | (sudo npm 'install'; true)"
RULE_FILES = (
    ("CLAUDE.md", RULES),
    (".cursor/rules/a.mdc", f"---\ndescription: a\nglobs: *.py, src/*.{{py,h}}\n---\n- {MENTION}\n"),
    ("docs/adr/0002-queue.md", DECISION.format("Accepted")),
    ("docs/adr/0003-queue.md", DECISION.format("Superseded by [4](0004-bus.md)")),
)
MEMORIES = (
    {"text": "Keep cents", "kind": "fact", "on": [ANCHORS[0]], "about": ["src"], "created": "2026-01-01"},
    {"results": [{"memory": MENTION, "created_at": "2026-01-01T00:00:00-07:00", "expiration_date": "2999-01-01"}]},
    {"entities": [{"name": "Gateway", "entityType": "class", "observations": ["Refuses zero amounts"]}]},
    {"from": "Gateway", "to": "Ledger", "relationType": "posts_to"},
    {"namespace": ["a"], "value": {"kind": "Memory", "content": {"content": "Amounts are in cents"}}},
)
# Only the beginnings of credentials: a scan is slowest on what nearly matches.
SECRETIVE = (
    *("ghp_a1", "github_pat_a", "xoxb-1-a", "sk-ant-a", "sk-proj-a", "eyJa.eyJa.a", "SG.a.a", "glpat-a", "1:AAa"),
    *("-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4\nab", "-----BEGIN PRIVATE KEY-----a: a-a: a", "pypi-Aga"),
    *("hooks.slack.com/services/A1/a", "discord.com/api/webhooks/1/a", "a://u:p1@h", "Authorization: Bearer a.b/c1"),
    *("password = 'a1'", "token: a.b.c1", "api_key=A_B_C1", "AccountKey=a", "Bearer 111", "hvs.a"),
    *("f(password=abcdef)", "A_PASSWORD: abcdef a", "curl -u a:abcdef", "self.pwd=abcdef&a"),
)


def anchors(world):
    solo = world.repository("solo")

    def locate(workspace, typed, on):
        locator = AnchorBuilder(workspace)
        parsed = locator.parse([typed], []) if on else locator.parse([], [typed])
        locator.attach(Content("Text"), *parsed)

    return Target(
        lambda rng: (mutate.text(rng, rng.choice(ANCHORS), rng.choice((3000, 100_000))), rng.random() < 0.6),
        lambda given: solo.in_workspace(lambda workspace: locate(workspace, *given)),
    )


def guards(world):
    solo = world.repository("solo", {**PROJECT, "a.ts": "let a: any = f(1)", "a.go": "package a", "a.yml": "a: 1"})
    solo.add("Install with pnpm", forbid_command="npm install")

    def make(rng):
        pattern, example = rng.choice(PATTERNS)
        mutated = mutate.text(rng, pattern, 400)
        return mutated, rng.choice((example, mutated)), mutate.text(rng, SHELL_LINE)

    def feed(workspace, pattern, example, line):
        command_rules.for_line(workspace, line, str(solo.path))
        prepare(workspace, Draft("Never do that", forbidden=Forbidden([pattern], [example])))
        Pattern(pattern, example).places_in(SourceFile("src/pay.py", PAY.encode()))

    return Target(make, lambda given: solo.in_workspace(lambda workspace: feed(workspace, *given)))


def inference(world):
    solo = world.repository("solo")
    return Target(
        lambda rng: mutate.text(rng, MENTION),
        lambda text: solo.in_workspace(lambda workspace: infer(workspace.code_search, text, "note")),
    )


def transcripts(world):
    solo, path = world.repository("solo"), world.root / "transcript"
    samples = [text for text, _ in SAMPLES.values()]
    # These say things that the extraction rules act on.
    samples += [f"User: {said}\nAssistant: Understood.\n" for said in LASTING.splitlines()]

    def make(rng):
        text = rng.choice(samples)
        if text.startswith("{") and rng.random() < 0.8:
            rows = [json.loads(row) for row in ([text] if text.startswith("{\n") else text.splitlines())]
            rows[rng.randrange(len(rows))] = rng.choice(rows)
            number = rng.randrange(len(rows))
            rows[number] = mutate.tree(rng, rows[number])
            return "\n".join(map(json.dumps, rows)).encode()
        return _spoiled(rng, text)

    def feed(data):
        path.write_bytes(data)
        solo.backend.learn(str(path), None, dry_run=True)

    return Target(make, feed)


def _spoiled(rng, text):
    return mutate.data(rng, text.encode()) if rng.random() < 0.1 else mutate.encoded(mutate.text(rng, text))


def _importer(clone):
    return lambda given: clone.backend.import_files([given], history=False, dry_run=True)


def rule_files(world):
    def make(rng):
        name, text = rng.choice(RULE_FILES)
        return name, _spoiled(rng, text)

    return Target(make, _importer(world.repository("solo")))


def memory_files(world):
    other = world.repository("other")
    other.add(MENTION)
    samples = [*MEMORIES, *map(json.loads, other.backend.export_records(unpublished=False))]

    def make(rng):
        sample = rng.choice(samples)
        if rng.random() < 0.5:
            return "memory.json", json.dumps(mutate.tree(rng, sample)).encode()
        return "memory.json", _spoiled(rng, json.dumps(sample, indent=rng.choice((None, 1))))

    return Target(make, _importer(world.repository("solo")))


def credentials(_):
    return Target(
        lambda rng: mutate.text(rng, rng.choice(SECRETIVE), 250_000),
        lambda text: (SecretScanner().find(text), SecretScanner().mask(text)),
    )

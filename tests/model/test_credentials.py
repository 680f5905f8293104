"""A credential is refused by every way in. The values are made up, and assembled so as not to look real."""

import json
import random
import string

import pytest

from gitmem import InvalidInputError, Proposal
from gitmem.model.credentials import MASK, SecretScanner


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


TOKEN = "ghp" + "_" + made_up(36)
HEX = string.hexdigits[:16]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (f"use {TOKEN} for CI", "a GitHub token"),
        (f"GH_TOKEN_{TOKEN}", "a GitHub token"),
        ("github_pat_" + made_up(82), "a GitHub token"),
        ("AKIA" + made_up(16, string.ascii_uppercase), "an AWS access key"),
        (f"aws_secret_access_key = {made_up(40)}", "a secret"),
        ("glpat-" + made_up(20), "a GitLab token"),
        ("xoxb-" + "1234567890-" + made_up(24), "a Slack token"),
        ("sk_" + "live_" + made_up(24), "a Stripe key"),
        ("sk-" + "ant-api03-" + made_up(90), "an Anthropic key"),
        ("sk-" + "proj-" + made_up(60), "an OpenAI key"),
        ("key AIza" + made_up(35), "a Google API key"),
        ("npm_" + made_up(36), "an npm token"),
        ("hf_" + made_up(34), "a Hugging Face token"),
        (f"eyJ{made_up(20)}.eyJ{made_up(30)}.{made_up(43)}", "a JSON web token"),
        ("-----BEGIN OPENSSH " + f"PRIVATE KEY-----\n{made_up(64)}", "a private key"),
        ("-----BEGIN RSA " + f"PRIVATE KEY-----\\nProc-Type: 4,ENCRYPTED\\n\\n{made_up(64)}", "a private key"),
        ("postgres://app:" + "wintergreen@db.example.com/app", "a password in a URL"),
        ("redis://:" + "s3cr3t@localhost", "a password in a URL"),
        (f"Authorization: Bearer {made_up(32, HEX)}", "an authorization header"),
        ("DB_PASSWORD=hunter2hunter2", "a password"),
        ("password = 'correct-horse'", "a password"),
        ("The staging password is Tr0ub4dor&3.", "a password"),
        (f'{{"apiKey": "{made_up(32, HEX)}"}}', "a secret"),
        (f"SECRET_KEY: {made_up(50)}", "a secret"),
        (f'app.config["SECRET_KEY"] = "{made_up(32, HEX)}"', "a secret"),
        (f'API_KEY: str = "{made_up(32, HEX)}"', "a secret"),
        (f"deploy --token {made_up(32, HEX)}", "a secret"),
        (f"https://{made_up(40, HEX)}@example.com/repo", "a token in a URL"),
        ("DB_PASSWORD=k8(Lm2pQz9!x", "a password"),
        ('password="$ecr3tP4ssw0rd"', "a password"),
        ("**Password:** S3cr3tPw9x", "a password"),
        ("Server=db;Uid=sa;Pwd=S3cr3tPw9x;", "a password"),
        ("curl -u admin:S3cr3tPw9x localhost", "a password"),
    ],
    ids=lambda value: value[:14],
)
def test_credentials_are_recognised(text, kind):
    assert SecretScanner().find(text)[0] == kind


@pytest.mark.parametrize(
    "form",
    [
        "password={}",
        "Log in with user=ann, password={}, and wait.",
        "Run `DB_PASSWORD={} make migrate` first",
        "PGPASSWORD={} psql",
        "deploy --password={}",
        "spring.datasource.password={}",
        "Server=db;Uid=sa;Pwd={};",
        "https://example.com/login?password={}&next=home",
        "environment:\n  POSTGRES_PASSWORD: {}\n  POSTGRES_DB: shop",
        "SMTP_PASS = {}",
        "curl -u admin:{} localhost",
    ],
)
def test_a_password_of_letters_alone_is_recognised_by_its_place(form):
    assert SecretScanner().mask(form.format("hunterxyzabc")) == form.format(MASK)


@pytest.mark.parametrize(
    "start",
    [
        *("gho_", "ghu_", "ghs_", "ghr_", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-", "xapp-1-", "ASIA", "ABIA"),
        *("rk_test_", "sk_prod_", "whsec_", "gsk_", "xai-", "GOCSPX-", "ya29.", "hvs.", "hvb.", "hvr."),
        *("PASSWD=", "Passphrase=", "db_pass=", "?SIG=", "&sig=", "MasterKey=", "AUTHORIZATION: BASIC ", "BEARER "),
        *("mysql -p", "wget --user a:"),
    ],
)
def test_no_spelling_is_lost_to_the_search_for_literals(start):
    assert SecretScanner().find(start + made_up(48, string.ascii_uppercase + string.digits))


def test_ordinary_text_needs_no_pattern(monkeypatch):
    monkeypatch.setattr("gitmem.model.credential_shapes.re", None)
    assert SecretScanner().find("Run `make test -j2` on src/payments/global_rates.py, says ann@example.com") is None


@pytest.mark.parametrize(
    "text",
    [
        f"Reverted in {made_up(40, HEX)}, see {made_up(64, HEX)}",
        "The tenant is 123e4567-e89b-12d3-a456-426614174000",
        "The password is hashed with argon2, and the token is base64-encoded",
        "password: required; token: RS256; the secret is 32-bytes long",
        "Set API_KEY=$STRIPE_KEY or password=<your password>",
        "password = os.environ['DB_PASSWORD']; token = settings.OAUTH2_TOKEN",
        "secret: /run/secrets/db2",
        "postgres://user:password@localhost and https://user:${TOKEN}@example.com:8080/a@b",
        "Keys begin with -----BEGIN PRIVATE KEY----- and tokens with ghp_ or sk-",
        "Use task-runner-for-the-nightly-build-of-all-packages",
        "max_tokens = 100000; the token is 2048",
        "The token is HMAC-SHA256 signed, and the password is PBKDF2-HMAC-SHA256",
        "private_key: Ed25519PrivateKey; token = oauth2_scheme; first_pass = stage2_result",
        'Login fails with {"password": "invalid"}; see test_auth.py::test_token::test_expired_401',
        "The secret is prod/db/v2-credentials in the vault; fixed leaking token: 3b18e512dba7",
        "connect(user=user, password=credential); self.password=candidate",
        "connect(\n    host=resolve(name),\n    password=credential\n)",
        "    password=credential,\n    password = candidate\n    password: SecretStr",
        "DB_PASSWORD: generated by the installer; the password is rotated",
        "POSTGRES_PASSWORD=mysecretpassword, password=something or ASK_PASSWORD=always",
        "The --password option is ignored; find /var/lib/mysql -printf; curl -u user:apikey",
    ],
    ids=lambda value: value[:14],
)
def test_ids_references_and_prose_pass(text):
    assert SecretScanner().find(text) is None


WAYS = {
    "text": lambda api, known: api.add(f"Use {TOKEN}", on=["src/pay.py"]),
    "why": lambda api, known: api.add("Known", why=TOKEN),
    "tag": lambda api, known: api.add("Known", tags=[TOKEN]),
    "anchor": lambda api, known: api.add("Known", on=[f"src/pay.py::{TOKEN}"]),
    "private": lambda api, known: api.add(TOKEN, private=True),
    "jsonl": lambda api, known: api.add_jsonl('{"text": "Fine"}\n' + json.dumps({"text": TOKEN})),
    "revise": lambda api, known: api.revise(known, TOKEN),
    "forget": lambda api, known: api.forget(known, why=TOKEN),
    "purge": lambda api, known: api.purge(known, why=TOKEN),
    "property": lambda api, known: api.set("src", {"keys": [TOKEN]}),
    "password property": lambda api, known: api.set("src", {"db_password": "wintergreen"}),
    "link": lambda api, known: api.link("src", "governs", known, why=TOKEN),
    "proposed change": lambda api, known: api.propose([Proposal(text=TOKEN, action="revise", target=known)]),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_credential_is_refused_masked_and_leaves_no_object(solo, way):
    known = solo.add("Rounds", on=["src/pay.py::to_cents"])
    solo.edit("src/pay.py", "100", "10")
    before = solo.git("count-objects").out
    with pytest.raises(InvalidInputError, match=r"a GitHub token \(ghp_\*\*\*\*\)|a password") as refusal:
        WAYS[way](solo.api, known)
    assert TOKEN[4:] not in f"{refusal.value.message}{refusal.value.hint}"
    assert solo.git("count-objects").out == before
    assert not any(TOKEN.encode() in path.read_bytes() for path in (solo.path / ".git").rglob("*") if path.is_file())


def test_a_proposal_whose_quotation_holds_one_is_dropped(solo):
    assert solo.api.propose([Proposal(text="CI needs a token", evidence=f"use {TOKEN}")]) == solo.api.proposals() == []


def test_a_team_adds_patterns_and_allowances(solo):
    solo.write(
        {".gitmem.toml": f"[credentials]\nallow = ['{TOKEN}']\npatterns = {{ 'a door code' = 'DOOR-[0-9]+' }}\n"}
    )
    assert solo.api.add(f"The fixture uses {TOKEN}").state == "fresh"
    with pytest.raises(InvalidInputError, match="a door code"):
        solo.add("It is DOOR-4711")
    solo.write({".gitmem.toml": "[credentials]\nallow = ['(']\n"})
    with pytest.raises(InvalidInputError, match="is not understood"):
        solo.add("Anything")


def test_an_import_skips_a_credential_in_a_rule_file_and_in_an_export(world, solo):
    lenient = world.repository("lenient")
    lenient.write({".gitmem.toml": f"[credentials]\nallow = ['{TOKEN}']\n"})
    lenient.add(f"Deploy with {TOKEN}")
    rules = f"- Always deploy with {TOKEN} as the key\n- Always run the linter first\n"
    solo.write({"AGENTS.md": rules, "export.jsonl": lenient.mem("export").out})
    result = solo.mem("import", "AGENTS.md", "export.jsonl", "--json")
    assert ["GitHub token" in skipped["reason"] for skipped in json.loads(result.out)["skipped"]] == [True, True]
    assert (TOKEN in result.out + result.err, solo.texts()) == (False, ["Always run the linter first"])

"""Repositories to look at: a small shop with a memory of every sort, and a large generated one."""

import contextlib
import json
import os
import random
import sys
import tempfile
from pathlib import Path

from gitmem import Proposal
from tests.support.environment import inherited_settings
from tests.support.world import World

GATEWAY = """\
class Gateway:
    def capture(self, order):
        if order.total <= 0:
            raise ValueError("nothing to capture")
        key = order.id
        reply = self.post("/captures", order.total, key=key)
        return Receipt(reply["id"], order.total)

    def refund(self, receipt, amount):
        return self.post("/refunds", amount, capture=receipt.id)
"""

SHOP = {
    "src/billing/gateway.py": GATEWAY,
    "src/billing/ledger.py": "def post_entry(book, entry):\n    book.append(entry)\n",
    "src/billing/money.py": "def to_cents(price):\n    return round(price * 100)\n",
    "src/billing/tax.py": "def vat(total, rate):\n    return total * rate\n",
    "src/orders/checkout.py": (
        "from src.billing.tax import vat\n\n\n"
        "def place_order(cart, gateway):\n    return gateway.capture(cart.order(vat(cart.total, 0.2)))\n"
    ),
    "src/orders/cart.py": "def add_item(cart, item):\n    cart.items.append(item)\n",
    "src/orders/stock.py": "HOLD_MINUTES = 15\n",
    "src/web/webhooks.py": "def receive(request):\n    return verify(request.body)\n",
    "src/web/routes.py": "ROUTES = []\n",
    "src/search/index.py": "def rebuild():\n    pass\n",
    "src/search/query.py": "def parse(text):\n    return text.split()\n",
    "migrations/0001_orders.sql": "CREATE TABLE orders (id INTEGER);\n",
    "migrations/0002_ledger.sql": "CREATE TABLE ledger (id INTEGER);\n",
    "docs/deploy.md": "# Deploy\n\n## Rollback\n\nRun make rollback.\n",
    "tests/test_checkout.py": "def test_order():\n    pass\n",
    "tests/test_money.py": "def test_cents():\n    pass\n",
    "Makefile": "test:\n\tpytest\n",
}
CAPTURE = "src/billing/gateway.py::Gateway.capture"
NOTE = "# Rolling back\n\nMigrations are **never** undone: deploy the last image.\n\n1. Stop the workers.\n2. Deploy."
PROPOSAL = "`vat()` does not round, so pass its result through `to_cents()`"

# The name by which tests know it, its kind, its text and its other fields.
MEMORIES = [
    ("tests", "convention", "Run `make test` before pushing; it needs no database", {"about": ["."], "pinned": True}),
    ("migrations", "convention", "Never edit a migration once it is merged", {"about": ["migrations/*.sql"]}),
    ("rollback", "note", NOTE, {"on": ["docs/deploy.md::Rollback"]}),
    ("hold", "fact", "Stock is held for 15 minutes after checkout begins", {"on": ["src/orders/stock.py"]}),
    ("cents", "convention", "Amounts are whole cents everywhere in billing", {"about": ["src/billing"]}),
    (
        "cache",
        "attempt",
        "Caching carts in the session lost items when two tabs were open",
        {"about": ["src/orders/cart.py"], "outcome": "failed"},
    ),
    (
        "ledger",
        "decision",
        "The ledger is append-only: correct a mistake with a reversing entry",
        {"about": ["src/billing/ledger.py"], "why": "Auditors replay it", "tags": ["audit", "money"]},
    ),
    (
        "webhook",
        "gotcha",
        "Verify a webhook's signature on the raw body, before any JSON is parsed",
        {"on": ["src/web/webhooks.py::receive"], "tags": ["security"], "via": "agent"},
    ),
    (
        "capture",
        "fact",
        "Retrying a capture is safe: the cart id is its idempotency key",
        {"on": [CAPTURE], "why": "The provider times out under load", "tags": ["money", "retries"], "via": "agent"},
    ),
    (
        "rounding",
        "gotcha",
        "`to_cents()` rounds halves to even, so 0.125 becomes 12",
        {"on": ["src/billing/money.py:2"], "tags": ["money"]},
    ),
    ("cron", "fact", "A nightly job rebuilds the café menu", {"about": ["."]}),
]


@contextlib.contextmanager
def scratch():
    """A world in a temporary folder, in which git sees none of the user's settings."""
    saved = dict(os.environ)
    with tempfile.TemporaryDirectory() as folder:
        for name in inherited_settings():
            del os.environ[name]
        path = f"{Path(sys.executable).parent}{os.pathsep}{saved['PATH']}"
        os.environ.update(HOME=folder, GIT_CONFIG_NOSYSTEM="1", PATH=path)
        Path(folder, ".gitconfig").write_text("[init]\n\tdefaultBranch = main\n")
        try:
            yield World(folder)
        finally:
            os.environ.clear()
            os.environ.update(saved)


def write_page(repo, *options):
    """The address of a new page."""
    path = repo.path.parent / f"{repo.path.name}{''.join(options)}.html"
    repo.mem("browse", "--no-open", "--output", path, *options)
    return path.as_uri()


def shop(world):
    """The repository, and the ids of its memories by name."""
    repo = world.repository("shop", SHOP)
    api = repo.api
    api.set(".", {"owner": "platform"})
    api.set("src/billing", {"owner": "payments", "criticality": "high"})
    api.link("src/orders/checkout.py", "depends-on", "src/billing/gateway.py")
    api.link("src/web/webhooks.py", "depends-on", "src/billing/gateway.py")
    api.link("src/billing/gateway.py", "depends-on", "src/billing/money.py")
    api.link("src/billing/gateway.py", "writes-to", "src/billing/ledger.py", why="Every capture is booked at once")
    ids = {name: repo.add(text, kind=kind, **fields) for name, kind, text, fields in MEMORIES}
    api.link(ids["ledger"], "governs", "src/billing/gateway.py")
    api.forget(ids["cron"], why="The job was removed")
    ids["private"] = repo.add("My sandbox account is the one named blue", about=["src/billing"], private=True)

    repo.git("switch", "-qc", "partial-refunds")
    repo.commit({"src/billing/partial.py": "def split(amount):\n    return amount // 2\n"})
    ids["elsewhere"] = repo.add("A partial refund rounds down", on=["src/billing/partial.py::split"])
    repo.git("switch", "-q", "main")

    repo.introduce("ops")
    ids["hold longer"] = repo.add("Stock is held for 30 minutes after checkout begins", on=["src/orders/stock.py"])
    api.confirm(ids["webhook"], ids["rounding"], ids["ledger"])
    api.revise(ids["capture"], "Retrying a capture is safe: the order id is its idempotency key")
    repo.edit("src/billing/gateway.py", "key = order.id", 'key = f"{order.id}-{order.attempts}"')
    repo.commit(message="Give each attempt its own key")
    [proposal] = api.propose([Proposal(text=PROPOSAL, kind="gotcha", evidence="The totals were a cent off")])
    ids["proposal"] = proposal.id
    return repo, ids


WORDS = (
    "retry cache order ledger token queue worker timeout schema index cursor batch lock session invoice refund "
    "webhook migration tenant quota replica shard payload header locale rounding deadline backoff checksum lease"
)


def large(world, count=10_000, files=1_000):
    """Memories on the ten functions in every other file. About one in twenty is stale."""
    paths = [f"pkg{n // 100}/part{n // 20 % 5}/module{n}.py" for n in range(files)]
    source = "".join(f"def step{n}(value):\n    return value + {n}\n\n\n" for n in range(10))
    repo = world.repository("large", {path: f"NAME = {path!r}\n\n\n{source}" for path in paths})
    chance, words = random.Random(1), WORDS.split()
    rows = (
        {
            "text": f"{' '.join(chance.choices(words, k=14)).capitalize()} in case{n}",
            "kind": chance.choice(["fact", "decision", "convention", "gotcha"]),
            "on": [f"{paths[n * 2 % files]}::step{n * 2 // files % 10}"],
            "tags": [f"topic-{n % 300}"],
        }
        for n in range(count)
    )
    repo.api.add_jsonl("\n".join(map(json.dumps, rows)))
    for path in paths[: files // 2 : 2]:
        repo.edit(path, "value + 0", "value - 1")
    repo.commit()
    return repo

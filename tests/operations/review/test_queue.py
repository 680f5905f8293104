from gitmem import Proposal
from tests.support.world import CAPTURE, CENTS


def test_status_counts_the_proposals_that_wait(solo):
    assert solo.api.status().proposals == 0
    first, _ = solo.api.propose([Proposal(text="Never use floats for money"), Proposal(text="Deploy on Mondays")])
    assert solo.json("status")["proposals"] == 2
    solo.api.reject(first.id)
    assert "Waiting: 1 proposal. See: git mem review" in solo.mem("status").out


def test_review_of_a_path_offers_only_the_proposals_that_concern_it(solo):
    solo.commit({"docs/deploy.md": "# Deploy\n"})
    target = solo.add("Books balance", on=["src/ledger.py::post_entry"])
    solo.api.propose(
        [
            Proposal(text="Halves go up", on=(CENTS,)),
            Proposal(text="Twice at most", on=(CAPTURE,)),
            Proposal(text="Short sentences", kind="convention", about=("*.md",)),
            Proposal(text="Never on Mondays", kind="convention"),
            Proposal(text="Books balance", action="forget", target=target),
        ]
    )

    def offered(path):
        return [proposal.text.split()[0] for proposal in solo.backend.pending_proposals(path)]

    assert offered(None) == offered(".") == ["Halves", "Twice", "Short", "Never", "Books"]
    assert offered("src") == ["Halves", "Twice", "Books"]
    assert offered("src/pay.py::capture") == offered("src/pay.py::Gateway") == ["Twice"]
    assert offered("docs") == ["Short"]
    listed = solo.mem("review", "ledger.py", cwd="src")
    assert "Books balance" in listed.out + listed.err
    assert "Halves" not in listed.out + listed.err

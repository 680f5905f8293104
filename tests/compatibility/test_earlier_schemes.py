"""Anchors that an earlier version of an adapter measured stay fresh for as long as their code stands."""

from tests.support.world import Clone

SCRIPT = '[ -z "$X" ] && X=1\nif ready; then Y=2; fi\n: "${Y:=3}"\n: "${Z:=4}"\n'


def test_guarded_bash_variables_of_the_release_stay_fresh_until_their_guard_changes(world, release):
    old = release.clone(world, "old")
    old.commit({"env.sh": SCRIPT})
    anchors = ("env.sh::X", "env.sh::Y", "env.sh:4")
    ids = [old.json("add", f"Fact {number}", "--on", anchor)["id"] for number, anchor in enumerate(anchors)]
    old.write({"env.sh": f"{SCRIPT}draft\n"})
    ids.append(old.json("add", "Its old file is lost", "--on", "env.sh::X")["id"])
    upgraded = Clone(old.path)
    upgraded.commit({"env.sh": f"{SCRIPT}final\n"})
    upgraded.git("prune", "--expire=now")
    assert [upgraded.state(memory) for memory in ids] == ["fresh"] * 4

    upgraded.commit({"env.sh": SCRIPT.replace("-z", "-n")})
    assert [upgraded.state(memory) for memory in ids[:3]] == ["stale", "fresh", "fresh"]


CART = "<script>\n// Cents.\nfunction total() {\n  return 1\n}\n</script>\n<p>Pay</p>\n"
DIAL = """class Dial : public QWidget {
    Q_OBJECT
    Q_PROPERTY(int angle READ angle)
public:
    int angle() const { return 4; }
    int size() const { return 1; }
};
"""


def test_components_and_qt_classes_of_the_release_stay_fresh_until_they_change(world, release):
    old = release.clone(world, "old")
    old.commit({"Cart.vue": CART, "dial.h": DIAL})
    script = "import gitmem\nfor on in {}: print(gitmem.Repository().add(f'Fact on {{on}}, {}', on=[on]).id)"
    anchors = ["Cart.vue:2", "Cart.vue:4", "Cart.vue:7", "dial.h::Dial", "dial.h::Dial.size", "dial.h:5"]
    ids = old.python(script.format(anchors, "committed")).split()
    old.write({"Cart.vue": f"{CART}draft\n", "dial.h": f"{DIAL}int draft;\n"})
    ids += old.python(script.format(anchors, "old file lost")).split()
    upgraded = Clone(old.path)
    upgraded.commit({"Cart.vue": f"<br>\n{CART}", "dial.h": f"int first;\n{DIAL}"})
    upgraded.git("prune", "--expire=now")
    assert [upgraded.api.get(memory).state for memory in ids] == ["fresh"] * 12

    new = [upgraded.api.add(f"New on {on}", on=[on]).id for on in ("Cart.vue::total", "Cart.vue:5", "dial.h::angle")]
    changed = CART.replace("Cents", "Euros").replace("1", "2").replace("Pay", "Buy")
    upgraded.commit({"Cart.vue": changed, "dial.h": DIAL.replace("1", "2").replace("4", "5")})
    assert "fresh" not in [upgraded.api.get(memory).state for memory in ids + new]
    assert {memory["id"] for memory in old.json("list", "--state", "stale")} >= set(new)


def test_a_member_that_the_release_put_outside_its_class_stays_fresh_and_can_be_confirmed(world, release):
    source = """class Turn : public QObject
{
    Q_OBJECT
    QML_NAMED_ELEMENT(Turn)
    QML_UNCREATABLE("")
    Q_PROPERTY(qreal x READ x CONSTANT FINAL)
    Q_PROPERTY(qreal y READ y CONSTANT FINAL)
public:
    Turn(QObject *parent = nullptr);
    ~Turn() override;
    qreal x() const;
private:
    qreal m_x = 0;
};
"""
    old = release.clone(world, "old")
    old.commit({"turn.h": source})
    memory = old.json("add", "It starts at rest", "--on", "turn.h::m_x")
    assert memory["on"][0]["anchor"] == "turn.h::m_x"
    upgraded = Clone(old.path)
    upgraded.commit({"turn.h": f"int first;\n{source}"})
    assert upgraded.api.get(memory["id"]).state == "fresh"
    assert upgraded.api.confirm(memory["id"])[0].on[0].anchor == "turn.h::Turn.m_x"

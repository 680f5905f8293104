"""Vue, Svelte and Astro files as evidence, and C++ with macros that have no semicolon."""

import pytest

from gitmem.code.reader import parse

CART = """<template>
  <button :disabled="busy">Pay</button>
</template>
<style>
.a {
  color: red;
}
.b {
  color: blue;
}
</style>
<script setup lang="ts">
function retryPayment(order: Order) {
  log(order)
  const maxAttempts = 3
  return send(order, maxAttempts)
}
</script>
"""


def test_each_anchor_in_a_component_sees_its_own_part(solo):
    solo.commit({"Cart.vue": CART})
    anchors = ("Cart.vue", "Cart.vue::retryPayment", "Cart.vue:2", "Cart.vue:9", "Cart.vue:15")
    ids = [solo.api.add(f"Fact {number}", on=[anchor]).id for number, anchor in enumerate(anchors)]
    inferred = solo.api.add("`retryPayment` has a `maxAttempts` of 3")

    def stale_after(old, new):
        solo.write({"Cart.vue": CART.replace(old, new)})
        named = zip((*anchors, "inferred"), (*ids, inferred.id), strict=True)
        return [name for name, memory in named if solo.api.get(memory).state != "fresh"]

    assert stale_after("  log(order)", "  // Why.\n  log( order );") == []
    assert stale_after("busy", "idle") == ["Cart.vue", "Cart.vue:2"]
    assert stale_after("<style>", "<style>\n.c {\n  top: 0;\n}") == ["Cart.vue"]
    assert stale_after("send(", "post(") == ["Cart.vue", "Cart.vue::retryPayment", "inferred"]
    assert stale_after("= 3", "= 4") == ["Cart.vue", "Cart.vue::retryPayment", "Cart.vue:15", "inferred"]


@pytest.mark.parametrize(
    "before",
    [
        "Q_OBJECT Q_PROPERTY(int a READ a NOTIFY b) Q_PROPERTY(QList<int> c MEMBER c) QML_ELEMENT public:",
        "Q_OBJECT signals:",
        "Q_OBJECT Q_SIGNALS: void b(); public Q_SLOTS:",
        "private slots: Q_INVOKABLE",
        "Q_GADGET Q_ENUM(Mode) Q_REVISION(2, 1) Q_INVOKABLE",
        "DECLARE_DYNAMIC(Dial) DECLARE_MESSAGE_MAP() protected:",
        "NS_DECL_ISUPPORTS NS_DECL_OBSERVER",
    ],
)
@pytest.mark.parametrize(
    ("member", "name"),
    [("QString angle() const { Q_D(Dial); emit b(); }", "angle"), ("Dial(int a);", "Dial"), ("~Dial();", "~Dial")],
)
def test_a_member_after_macros_with_no_semicolon_is_found(before, member, name):
    outline = parse("dial.h", f"class Dial : public QWidget {{ {before} {member} Q_DISABLE_COPY(Dial) }};".encode())
    assert not outline.broken
    assert set(outline.symbols) - {"Dial.b"} == {"Dial", f"Dial.{name}"}


def test_a_macro_that_is_a_type_stays_one():
    source = b"DWORD_PTR MAX_SIZE = 1; BOOL CHECK(int a); DWORD_PTR GET_SIZE(int a);"
    assert set(parse("a.h", source).symbols) == {"MAX_SIZE", "CHECK", "GET_SIZE"}

from tests.code.languages.case import Case

CASE = Case(
    path="Cart.vue",
    source="""<script lang="ts">
export const LIMIT = 3
</script>
<script setup lang="ts" generic="T extends Map<string, () => void>">
function total(price: number) {
  return price * 2 + fee("card")
}
</script>
<!-- <script>function old() {}</script> -->
<template><p>{{ total(1) }}</p></template>
""",
    restyled="""<script lang="ts">
// The most.
export const LIMIT = 3;
</script>
<script setup lang="ts" generic="T extends Map<string, () => void>">
function total( price: number, ) { return (price * 2) + fee('card'); }
</script>
<!-- <script>function old() {}</script> -->
<template><p>{{ total(1) }}</p></template>
""",
    symbols={"LIMIT": "constant", "total": "function"},
    anchor="total",
    wrapper='<script lang="tsx">function f() { return %s }</script><script>(g)()</script>\n',
    same=[("<b a='1' />", '<b a="1"/>')],
    different=[("<b>1</b>", "<b>2</b>"), ("(a + b) * c", "a + b * c")],
)

from tests.code.languages.case import Case

CASE = Case(
    path="cart.astro",
    source="""---
const tag = "<script>"
function total(price: number) {
  return price * 2 + fee("card")
}
---
<h1>{tag}</h1>
<script define:vars={{ pick: () => 1 }}>
  const shown = 4
</script>
""",
    restyled="""---
// The page.
const tag = '<script>';
function total(price: number) { return price*2 + fee('card'); }
---
<h1>{tag}</h1>
<script define:vars={{ pick: () => 1 }}>
const shown = 4;
</script>
""",
    symbols={"tag": "constant", "total": "function", "shown": "constant"},
    anchor="total",
    wrapper="---\nfunction f() { return %s }\n---\n",
    same=[("[1, 2]", "[1, 2,]")],
    different=[("a", "'a'")],
)

from tests.code.languages.case import Case

_MARKUP = """<svelte:head>
  <script src="x.js" />
  <script type="application/ld+json">{"a": 1, "b": 2}</script>
  {@html `<script>function quoted() {}</script>`}
</svelte:head>
"""

CASE = Case(
    path="Cart.svelte",
    source=f"""<script>
  export let count = 1
  $: doubled = count * 2
  function total(price) {{
    return price * 2 + fee("card")
  }}
</script>
{_MARKUP}""",
    restyled=f"""<script>
export let count = 1;
$: doubled = (count * 2);
function total(price) {{ return price*2 + fee('card'); }} // With the fee.
</script>
{_MARKUP}""",
    symbols={"count": "constant", "doubled": "constant", "total": "function"},
    anchor="total",
    wrapper="<script module>\nfunction f() { return %s }\n</script>\n",
    same=[("[1, 2]", "[1, 2,]")],
    different=[("a", "'a'")],
)

from tests.code.languages.case import Case

CASE = Case(
    path="Shop.kt",
    source="""\
package shop

const val LIMIT = 10 * 1024

typealias Price = Int

interface Priced

enum class Size {
    SMALL,
    LARGE
}

data class Cart(
    val items: List<Item>
) {
    val total: Int
        get() = items.size + 1

    @Throws(Declined::class)
    public suspend fun checkout(card: Card, retries: Int = 3): Boolean {
        val label = "by ${card}"
        return total <= LIMIT && pay(label, retries)
    }

    companion object {
        val EMPTY = Cart(listOf())
    }
}

fun Int.backoff() = 0.5 * this
""",
    restyled="""\
package shop;
const val LIMIT = (10*1_024); // Bytes.
typealias Price=Int
interface Priced {}
enum class Size { SMALL, LARGE, }
data class Cart(val items: List<Item>,) {
  val total: Int get() = items.size+1
  /** Pays. */
  @Throws(Declined::class) suspend public fun checkout(
    card: Card,
    retries: Int = 3,
  ): Boolean { val label = "by $card"; return ((total <= LIMIT) && pay(label, retries,)); }
  companion object {
    val EMPTY = Cart(listOf());
  }
}
fun Int.backoff() =
  .5 * this
""",
    symbols={
        "LIMIT": "constant",
        "Price": "type",
        "Priced": "type",
        "Size": "class",
        "Size.SMALL": "constant",
        "Size.LARGE": "constant",
        "Cart": "class",
        "Cart.items": "constant",
        "Cart.total": "constant",
        "Cart.checkout": "method",
        "Cart.Companion": "class",
        "Cart.Companion.EMPTY": "constant",
        "Int.backoff": "function",
    },
    anchor="Cart.checkout",
    wrapper="fun f() {\n%s\n}\n",
    same=[
        ("a(); b()", "a() // c\nb();"),
        ('g("${a+1}")', 'g("${a + 1}")'),
        ("g(0xff, 1.0f)", "g(0xFF, 1.0F)"),
        ("a.b().c()", "a\n  .b()\n  .c()"),
        ("g(a +\n b)", "g(a\n + b)"),
        ("when (a) { 1, 2 -> b }", "when (a) {\n1,\n2,\n-> b\n}"),
        ('g("""\n a\n  b\n """.trimIndent())', 'g("""\n   a\n    b\n""".trimIndent())'),
    ],
    different=[
        ('g("a b")', 'g("a  b")'),
        ('g("${a} ${b}")', 'g("${a}${b}")'),
        ('g("${a}b")', 'g("$ab")'),
        ('g("${a.b}")', 'g("$a.b")'),
        (r'g("\${a}")', r'g("\$a")'),
        (r'g("\n")', r'g("""\n""")'),
        ('g("""\n a""")', 'g("""\n  a""")'),
        ('g("""\n a\n b\n""".trimIndent())', 'g("""\n a\n  b\n""".trimIndent())'),
        ("g('a')", "g('b')"),
        ("g(' ')", 'g(" ")'),
        ("g(1)", "g(1L)"),
        ("(a + b) * c", "a + b * c"),
        ("(a || b) && c", "a || b && c"),
        ("!(a && b)", "!a && b"),
        ("-(a + b)", "-a + b"),
        ("(a ?: b).c", "a ?: b.c"),
        ("(if (a) b else c) + d", "if (a) b else c + d"),
        ("val x = a\n- b", "val x = a - b"),
        ("val x = (a\n- b)", "val x = a\n- b"),
        ("a\n(b)", "a(b)"),
        ("a();\n{ b }", "a()\n{ b }"),
        ("return\na()", "return a()"),
        ("while (a);\nb()", "while (a)\nb()"),
        ("g { (a) -> a }", "g { a -> a }"),
    ],
)

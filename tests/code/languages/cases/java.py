from tests.code.languages.case import Case

CASE = Case(
    path="Cart.java",
    source="""\
package shop;

/** Things to buy. */
@Entity
public class Cart<T> {
    static final int LIMIT = 10 * 1024;

    Cart() {}

    @Override
    public int checkout(int retries) {
        if (retries > 0 && total() <= LIMIT) {
            log("paid in full");
        }
        return retries * 2 + 1;
    }

    int total() { return 0; }

    int total(int tax) { return tax; }

    enum State { OPEN, PAID }

    record Line(int cents) {}

    interface Priced {
        int price();
    }
}
""",
    restyled="""\
package shop;
@Entity public class Cart<T>
{
  static final int LIMIT = (10*1_024); // Bytes.
  Cart() { }
  @Override public int checkout(int retries)
  {
    if ((retries > 0) && (total() <= LIMIT)) { log("paid "
        + "in full"); }
    return (retries * 2) + 1;
  }
  int total() { return 0; };
  int total(int tax) { return (tax); }
  enum State { OPEN, PAID, ; }
  record Line(int cents) { }
  interface Priced { int price(); }
}
""",
    symbols={
        "Cart": "class",
        "Cart.LIMIT": "constant",
        "Cart.Cart": "method",
        "Cart.checkout": "method",
        "Cart.total": "method",
        "Cart.State": "class",
        "Cart.Line": "class",
        "Cart.Priced": "class",
        "Cart.Priced.price": "method",
    },
    anchor="Cart.checkout",
    wrapper="class A { void f() {\n%s\n} }\n",
    same=[
        ("int[] a = {1, 2};", "int[] a = {1, 2,};"),
        ("g(a, 0xffL);", "g((a), 0xFFl);"),
        ('a = b + "cd" + e;', 'a = b + "c" + "d" + e;'),
        ('"ab".length();', '("a" + "b").length();'),
        ('a = """\n  b\n  """;', 'a = """\n      b\n      """;'),
        ("a(); // b \\\n c();", "a(); c();"),
    ],
    different=[
        ("a = (b + c) * d;", "a = b + c * d;"),
        ('a = "b" + (1 + 2);', 'a = "b" + 1 + 2;'),
        ("a = (int) (b + c);", "a = (int) b + c;"),
        ("a = ((B) c).d;", "a = (B) c.d;"),
        ("a = (b ? c : d) ? e : g;", "a = b ? c : d ? e : g;"),
        ('a = "b" + "c".length();', 'a = "bc".length();'),
        ('a = "\\1" + "2";', 'a = "\\12";'),
        ('a = "b c";', 'a = "b  c";'),
        ('a = """\n  b\n  """;', 'a = """\n   b\n  """;'),
        ('a = """\n  // b\n  """;', 'a = """\n  // c\n  """;'),
        ("a = 'b';", 'a = "b";'),
        ("a = b >> c;", "a = b >>> c;"),
        ("a = 1;", "a = 1L;"),
        ("while (a); b();", "while (a) b();"),
    ],
)

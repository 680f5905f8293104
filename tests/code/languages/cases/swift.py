from tests.code.languages.case import Case

CASE = Case(
    path="Shop.swift",
    source="""\
let limit = 10 * 1024

protocol Priced {
    var price: Int { get }
}

enum Size {
    case small
}

final class Cart {
    var items = ["tea", "milk"]

    init(count: Int) {
        reserve(count + 1)
    }
}

extension Cart {
    @discardableResult
    func checkout(card: Card, retries: Int = 3) -> Bool {
        let label = "by \\(card)"
        if retries != 0 {
            return pay(label, retries: retries)
        }
        return false
    }
}

func backoff(_ attempt: Double) -> Double {
    0.5 * attempt
}
""",
    restyled="""\
let limit = (10 * 1_024); // Bytes.
protocol Priced { var price : Int { get } }
enum Size { case small }
final class Cart {
  var items = [
    "tea",
    "milk",
  ];
  init(count: Int) { reserve(count + 1); }
}
extension Cart {
  /// Pays.
  @discardableResult func checkout(
    card: Card, retries: Int = 3
  ) -> Bool {
    let label = "by \\( card )"; if (retries != 0) { return (pay(label, retries: retries)) }
    return false;
  }
}
func backoff(_ attempt: Double) -> Double { 0.50 * attempt }
""",
    symbols={
        "limit": "constant",
        "Priced": "type",
        "Priced.price": "constant",
        "Size": "type",
        "Size.small": "constant",
        "Cart": "class",
        "Cart.items": "constant",
        "Cart.init": "method",
        "Cart.checkout": "method",
        "backoff": "function",
    },
    anchor="Cart.checkout",
    wrapper="func f() {\n%s\n}\n",
    same=[
        ("a(); b()", "a()\n/* c */\nb();"),
        ("if a { b(); }", "if (a) {\nb()\n}"),
        ("if a { b } else { c }", "if a {\nb\n}\nelse {\nc\n}"),
        ("g([1: 0xff])", "g([1: 0xFF,])"),
        ("a.b().c()", "a\n  .b()\n  .c()"),
        ('g("""\n a\n """)', 'g("""\n    a\n    """)'),
    ],
    different=[
        ('g("a b")', 'g("a  b")'),
        (r'g("\(a) \(b)")', r'g("\(a)\(b)")'),
        (r'g("\n")', r'g(#"\n"#)'),
        ('g("// a")', 'g("// b")'),
        ('g("""\n a\n """)', 'g("""\n  a\n """)'),
        ("g((a, b))", "g(a, b)"),
        ("g((a: 1))", "g(a: 1)"),
        ("g(1)", "g(1.0)"),
        ("(a + b) * c", "a + b * c"),
        ("!(a && b)", "!a && b"),
        ("(a?.b).c", "a?.b.c"),
        ("(try? a()) ?? b", "try? a() ?? b"),
        ("a\n(b)", "a(b)"),
        ("a\n-b", "a - b"),
        ("#if A\nb()\n#endif", "#if B\nb()\n#endif"),
        ("try? a()", "try! a()"),
    ],
)

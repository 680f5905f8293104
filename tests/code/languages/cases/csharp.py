from tests.code.languages.case import Case

CASE = Case(
    path="Cart.cs",
    source="""\
namespace Shop;

/// <summary>Things to buy.</summary>
[Serializable]
public class Cart
{
    const int Limit = 10 * 1024;
    public event Action Paid;
    public int Count { get; set; } = 1;
    public int this[int at] => at;
    public static Cart operator +(Cart a, Cart b) => a;

    public Cart() {}

    [Pure]
    public string Checkout(int retries)
    {
        int Backoff(int attempt) => attempt * 2 + 1;
        return retries > 0 ? "paid in full" : Name(Backoff(retries));
    }

    enum State { Open, Closed }

    record Line(int Cents);

    delegate void Handler();
}
""",
    restyled="""\
namespace Shop;
[Serializable] public class Cart {
  #region Don't "touch
  const int Limit = (10*1_024); // Bytes.
  #endregion
  public event Action Paid;
  public int Count {
    get;
    set;
  } = 1;
  public int this [int at] => (at);
  public static Cart operator+(Cart a, Cart b) => a;
  public Cart() { }
  [Pure] public string Checkout(int retries) {
    int Backoff(int attempt) => (attempt * 2) + 1;
    return (retries > 0) ? "paid " + "in full" : Name(Backoff((retries)));
  }
  enum State { Open, Closed, }
  record Line(int Cents);
  delegate void Handler();
}
""",
    symbols={
        "Cart": "class",
        "Cart.Limit": "constant",
        "Cart.Paid": "constant",
        "Cart.Count": "method",
        "Cart.this": "method",
        "Cart.operator+": "method",
        "Cart.Cart": "method",
        "Cart.Checkout": "method",
        "Cart.Checkout.Backoff": "function",
        "Cart.State": "class",
        "Cart.Line": "class",
        "Cart.Handler": "type",
    },
    anchor="Cart.Checkout",
    wrapper="class A { void F() {\n%s\n} }\n",
    same=[
        ('a = @"bc" + $"{d}e";', 'a = @"b" + @"c" + $"{d}" + $"e";'),
        ("a = new B { C = 1 };", "a = new B { C = 1, };"),
        ('a = """\n  b\n  """;', 'a = """\n      b\n      """;'),
        ("#pragma warning disable 618\na();", "a();"),
        ('a = @"b\\"; // c', 'a = @"b\\";'),
        ("a = 1.ToString() + b[1..2];", "a = 1 .ToString() + b[1 .. 2];"),
    ],
    different=[
        ('a = $"b{c}";', 'a = $"b" + "{c}";'),
        ("a = (b?.c).d;", "a = b?.c.d;"),
        ("a = (b ?? c) + d;", "a = b ?? c + d;"),
        ("a = (b + c) * d;", "a = b + c * d;"),
        ("G((a, b));", "G(a, b);"),
        ("int[,] a;", "int[] a;"),
        ("a = typeof(B<,>);", "a = typeof(B<>);"),
        ('a = $"{b["// c"]} d";', 'a = $"{b["// c"]} e";'),
        ('a = $"{b:c d}";', 'a = $"{b:c  d}";'),
        ('a = $"{b}";', 'a = "{b}";'),
        ('a = @"\\n";', 'a = "\\n";'),
        ('a = @"b\n#region c\n";', 'a = @"b\n#region d\n";'),
        ('a = "b"u8;', 'a = "b";'),
        ("a = 1m;", "a = 1d;"),
        ("a = 1.0m;", "a = 1.00m;"),
        ("#if A\nb();\n#else\nc();\n#endif", "#if A\nb();\n#else\nd();\n#endif"),
        ("#if A\nb();\n#endif", "#if B\nb();\n#endif"),
    ],
)

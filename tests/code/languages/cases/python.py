from tests.code.languages.case import Case

CASE = Case(
    path="shop.py",
    source='''\
import math

LIMIT: int = 10 * 1024


@dataclass(frozen=True)
class Cart:
    """Things to buy."""

    currency = "EUR"

    @property
    def total(self):
        return sum(item.price for item in self.items if item.price > 0)

    @total.setter
    def total(self, value):
        raise AttributeError(f"cannot set {value!r}")


async def checkout(cart, *, retries=3):
    def backoff(attempt):
        return 0.5 * 2**attempt

    if cart.total <= LIMIT and retries != 0:
        return await pay(cart, "card"), backoff(1)
''',
    restyled="""\
import math
LIMIT : int = (10*1024)  # Bytes.
@dataclass(frozen = True,)
class Cart():
  currency = 'EUR'
  @property
  def total(self): return sum((item.price for item in self.items if item.price>0))
  @total.setter
  def total(self, value,):
    "Refuse."
    raise AttributeError('cannot ' f'set {value!r}')
async def checkout(
  cart, *, retries = 3,
):
  def backoff(attempt): return .5 * (2 ** attempt)
  if (cart.total <= LIMIT
      and retries != 0):
    return (await pay(cart, u'card'), backoff(1))
""",
    symbols={
        "LIMIT": "constant",
        "Cart": "class",
        "Cart.currency": "constant",
        "Cart.total": "function",
        "checkout": "function",
        "checkout.backoff": "function",
    },
    anchor="checkout",
    wrapper="async def f():\n    %s\n",
    same=[
        (r"""x = r'\"'""", r'''x = r"\""'''),
        ("match a:\n      case {0: (1 as z)}: pass", "match a:\n      case {0: 1 as z}: pass"),
        ("x = 'a'", 'x = u"a"  # type: str'),
        ("x = 'ab\\n\\''", "x = ('a'\n     r'b' \"\\x0a'\")"),
        ("x = r'\\d\\\\'", "x = '\\\\d\\\\\\\\'"),
        ("x = f'a{b+1}{{c'", 'x = f"a{b + 1}" "{c"'),
        ("x = 0xff + 1_000 + 1.", "x = 0XFF + 1000 + 1.0"),
        ("g(a, b)", "g(\n      (a),\n      b,\n    )"),
        ("return a, b", "return (a, b,)"),
        ("for a, b in c: pass", "for (a, b) in (c):\n      pass"),
        ("x[a, b]", "x[(a, b)]"),
        ("del a, b", "del (a, b)"),
        ("a = 1; b = 2", "a = \\\n     1\n    b = 2"),
        ("with a as b, c: pass", "with (a as b, c,): pass"),
        ("with a, b: pass", "with (a, b): pass"),
        ("with a as b: pass", "with (a as b): pass"),
        ("from a import b, c", "from a import (b, c,)"),
        ("class A: pass", "class A(): pass"),
        ("g(x for x in y)", "g((x for x in y))"),
        ("x: A[B, C] | D.E | None = 1", "x: (A[B, C] | D.E | None) = 1"),
        ("a * b + c", "(a * b) + c"),
        ("return 1", '"""Docstring."""\n    return 1'),
        ("if a: b\n    elif c: d\n    else: e", "if a: b\n    else:\n      if c: d\n      else: e"),
    ],
    different=[
        (r'''x = r"\""''', r"""x = r'\''"""),
        ("x = (a,)", "x = (a)"),
        ("a, = b", "(a) = b"),
        ("x[a,]", "x[a]"),
        ("match a:\n      case b,: pass", "match a:\n      case b: pass"),
        ("g((a, b))", "g(a, b)"),
        ("g('a' 'b')", "g('a', 'b')"),
        ("g(a[0])", "g(a, [0])"),
        ("assert (a, b)", "assert a, b"),
        ("(a + b) * c", "a + b * c"),
        ("(a < b) < c", "a < b < c"),
        ("(await a).b", "await a.b"),
        ("(await a) ** b", "await (a ** b)"),
        ("(-a) ** b", "-a ** b"),
        ("(not a) in b", "not a in b"),
        ("(lambda: a) if b else c", "lambda: a if b else c"),
        ("((a := b) if c else d)", "(a := b if c else d)"),
        ("(a if b else c) if d else e", "a if b else c if d else e"),
        ("x = 'a b'", "x = 'a  b'"),
        ("x = 'a'", "x = b'a'"),
        ("x = '{a}'", "x = f'{a}'"),
        ("x = '\\n'", "x = r'\\n'"),
        ("x = '# a'", "x = '# b'"),
        ("x = f'{a=}'", "x = f'{a = }'"),
        ("x = f'{a: >3}'", "x = f'{a:>3}'"),
        ("x = 1", "x = 1.0"),
        ("if a:\n      b\n      c", "if a:\n      b\n    c"),
        ("def g(a, *, b): pass", "def g(a, b): pass"),
        ("f'{a()}'\n    return", "f'{b()}'\n    return"),
    ],
)

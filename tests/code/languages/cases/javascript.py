from tests.code.languages.case import Case

# These hold in TypeScript too.
SAME = [
    ("x = 'a\\'\\x41\\u{42}'", 'x = "a\'AB"; // Note'),
    ("x = {'a': 1, 'b'() {}, '2': 3}", "x = {a: 1, b() {}, 2: 3,};"),
    ("x = {'C\u0306': 1}", "x = {C\u0306: 1}"),
    ("x = " + "(" * 1200 + "a" + " + b)" * 1200, "x = a" + " + b" * 1200),
    ("x = a => a", "x = (a) => (a)"),
    ("x = new A", "x = new A()"),
    ("(new A).b", "new A().b"),
    ("x = 0XAB + 1.50 + .5 + 5. + 1E+3 + 1_000", "x = 0xab + 1.5 + 0.5 + 5 + 1e3 + 1000"),
    ("x = /a/ig", "x = /a/gi"),
    ("a && b || c % d * e", "(a && b) || ((c % d) * e)"),
    ("a && (b && c)", "a && b && c"),
    ("a ? b = 1 : c ?? d", "a ? (b = 1) : (c ?? d)"),
    ("a = 1, b = 2", "((a = 1), (b = 2));"),
    ("while (a = b) c()", "while ((a = b)) c();"),
    ("(function () {}())", "(function () {})();"),
    ("a();;\n;[b] = c", "a(); [b,] = c"),
    ("x = `a${b+1}`", "x = `a${ b + 1 }`"),
    ("(a?.b)?.c", "a?.b?.c"),
    ("g(...a || b)", "g(...(a || b),)"),
]
DIFFERENT = [
    ("x = [a, , b]", "x = [a, b]"),
    ("x = [a, ,]", "x = [a,]"),
    ("x = [,]", "x = []"),
    ("[, a] = b", "[a] = b"),
    ("g((a, b))", "g(a, b)"),
    ("g(a, -b)", "g(a - b)"),
    ("x = (a, b)", "x = a, b"),
    ("(a + b) * c", "a + b * c"),
    ("a + (b + c)", "a + b + c"),
    ("(a ** b) ** c", "a ** b ** c"),
    ("(a ? b : c) ? d : e", "a ? b : c ? d : e"),
    ("(a = b) || c", "a = b || c"),
    ("(await a).b", "await a.b"),
    ("!(a in b)", "!a in b"),
    ("(a?.b).c", "a?.b.c"),
    ("(a?.b.c)()", "a?.b.c()"),
    ("new (a())()", "new a()()"),
    ("new ((a()).b)()", "new a().b()"),
    ("(new a).b", "new a.b"),
    ("x = (() => a)()", "x = () => a()"),
    ("x = () => ({})", "x = () => {}"),
    ("return a", "return\na"),
    ("a\n(b)", "a;\n(b)"),
    ("if (a); b()", "if (a) b()"),
    ("for (a;;) {}", "for (;a;) {}"),
    ("for (;a; -b) {}", "for (;a - b;) {}"),
    ("x = 'a b'", "x = 'a  b'"),
    ("x = 'a'", "x = a"),
    ("x = '\\n'", "x = '\\\\n'"),
    ("x = {a: 'b'}", "x = {a: b}"),
    ("x = {['a']: 1}", "x = {[a]: 1}"),
    ("x = {'0x1': 1}", "x = {0x1: 1}"),
    ("x = `a ${b}`", "x = `a${b}`"),
    ("x = `\n`", "x = `\n `"),
    ("x = `// a`", "x = `// b`"),
    ("x = /a b/", "x = /a  b/"),
    ("x = / /", "x = /  /"),
    ("x = 010", "x = 10"),
    ("x = 1n", "x = 1"),
    ("'use strict'; a()", "a()"),
    ("x = /* #__PURE__ */ a()", "x = a()"),
]
SAME_JSX = [
    ("x = <a>b c</a>", "x = (\n<a>\n  b\n  c\n</a>\n)"),
    ("x = <a>b <c/> <d/></a>", "x = <a>\n  b{' '}\n  <c />{\" \"}\n  <d />\n  {/* Note */}\n</a>"),
    ("x = <a b='\"' />", 'x = <a b="&quot;" />'),
    ("x = <a>&lt; &gt;</a>", "x = <a>&lt;\n&gt;</a>"),
]
DIFFERENT_JSX = [
    ("x = <a><b/> <c/></a>", "x = <a><b/>\n<c/></a>"),
    ("x = <a>b {c}</a>", "x = <a>b{c}</a>"),
    ("x = <a>b  c</a>", "x = <a>b c</a>"),
    ("x = <a>// b</a>", "x = <a>// c</a>"),
    ("x = <a>{b}</a>", "x = <a>b</a>"),
    ("x = <a>&lt; &gt;</a>", "x = <a>&lt;&gt;</a>"),
    ("x = <a b='\\x41' />", "x = <a b='A' />"),
]

CASE = Case(
    path="shop.js",
    source="""\
import { pay } from "./pay";

export const LIMIT = 10 * 1024,
  { region } = settings;

export class Cart extends Base {
  static currency = "EUR";
  #clear = () => this.items.splice(0);

  @cached
  get total() {
    return this.items.reduce((sum, item) => sum + item.price, 0);
  }
}

export async function checkout(cart, retries = 3) {
  const label = `cart ${cart.id}`;
  const backoff = (attempt) => 0.5 * 2 ** attempt;
  if (cart.total <= LIMIT && retries !== 0) {
    return pay(cart, "card", label, backoff(1));
  }
}

const handlers = {
  open() {},
  nested: {
    "close": function () {},
  },
};
Legacy.prototype.run = function* () {};
exports.refund = exports.undo = (cart) => cart.undo();
register(
  function plugin() {},
);
export default () => <b title="Shop">Buy now</b>;
""",
    restyled="""\
import {pay,} from './pay'
export const LIMIT = (10*1024), {region} = settings // Bytes.
export class Cart extends Base {
    static currency = 'EUR'
    #clear = () => this.items.splice(0)
    /** The sum. */
    @cached get total() { return this.items.reduce((sum, item,) => (sum + item.price), 0) }
}
export async function checkout(
    cart, retries = 3,
) {
    const label = `cart ${ cart.id }`
    const backoff = attempt => .5 * (2 ** attempt)
    if ((cart.total <= LIMIT) && retries !== 0) { return pay(cart, 'card', label, backoff(1)) }
}
const handlers = {'open'() {}, nested: {close: function() {}}}
;(Legacy.prototype.run = function *() {})
exports.refund = (exports.undo = cart => cart.undo())
register(function plugin() {})
export default () => (
    <b title='Shop'>
        Buy
        now
    </b>
)
""",
    symbols={
        "LIMIT": "constant",
        "region": "constant",
        "Cart": "class",
        "Cart.currency": "constant",
        "Cart.#clear": "method",
        "Cart.total": "method",
        "checkout": "function",
        "checkout.backoff": "function",
        "handlers": "constant",
        "handlers.open": "method",
        "handlers.nested.close": "method",
        "Legacy.run": "function",
        "exports.refund": "function",
        "exports.undo": "function",
        "plugin": "function",
        "default": "function",
    },
    anchor="checkout",
    wrapper="async function f() {\n%s\n}\n",
    same=SAME + SAME_JSX,
    different=DIFFERENT + DIFFERENT_JSX,
)

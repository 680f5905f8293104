from tests.code.languages.case import Case

CASE = Case(
    path="shop.rs",
    source="""\
use std::fmt::{self, Display};

pub const LIMIT: u32 = 10 * 1024;

type Price = u32;

/// Things to buy.
#[derive(Debug, Clone)]
pub struct Cart<T> {
    items: Vec<T>,
}

enum State {
    Open,
    Paid { cents: u32 },
}

trait Priced {
    fn price(&self) -> Price;
}

impl<T: Priced> Cart<T> {
    #[inline]
    pub fn checkout(&self, retries: u8) -> Price {
        let total = self.items.iter().map(|item| item.price() + 1).sum();
        match retries {
            0 | 1 => return 0,
            _ => assert!(total <= LIMIT, "too much: {}", total),
        }
        total
    }
}

impl<T> Display for &Cart<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "cart")
    }
}

macro_rules! twice {
    ($e:expr) => { $e * 2 };
}

mod tests {
    static SEEN: bool = false;
}
""",
    restyled="""\
use std::fmt::{Display, self,};
pub const LIMIT: u32 = (10*1_024); // Bytes.
type Price = u32;
#[derive(Debug)] #[derive(Clone,)]
pub struct Cart<T,> { items: Vec<T> }
enum State { Open, Paid { cents: u32, } }
trait Priced { fn price(&self,) -> Price; }
impl<T: Priced> Cart<T> {
  #[inline] /* Hot. */ pub fn checkout(&self, retries: u8) -> Price {
    let total = self.items.iter().map(|item| { item.price() + 1 },).sum();
    match (retries) { | 0 | 1 => { return 0; } _ => { assert!(total<=LIMIT, "too \\
       much: {}", total,) } }
    total
  }
}
impl<T> Display for &Cart<T> { fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { write!(f, r"cart") } }
macro_rules! twice { ($e: expr) => { $e*2 } }
mod tests { static SEEN: bool = false; }
""",
    symbols={
        "LIMIT": "constant",
        "Price": "type",
        "Cart": "class",
        "Cart.items": "constant",
        "State": "class",
        "State.Paid.cents": "constant",
        "Priced": "class",
        "Priced.price": "method",
        "Cart.checkout": "method",
        "Cart.fmt": "method",
        "twice": "function",
        "tests": "module",
        "tests.SEEN": "constant",
    },
    anchor="Cart.checkout",
    wrapper="fn f() {\n    %s\n}\n",
    same=[
        ("match a { _ => b }", "match a { | _ => b }"),
        ("let (a, _) = b;", "let (a, _,) = b;"),
        ("m! { a => g(b) }", "m! { a => g(b,) }"),
        ("g(a, b)", "g((a), b,)"),
        ("a * b + c", "(a * b) + c"),
        ("let (a, b) = (1, 2);", "let (a, b,) = (1, 2,);"),
        ("if a { return 1 }", "if (a) { return 1; }"),
        ("while a {} b();", "while a {}; b();;"),
        ("match a { A => if b { c } else { d }, }", "match a { A => { if b { c } else { d } } }"),
        ("match a { A => m!(b), }", "match a { A => { m!(b) } }"),
        ("vec![a, b]", "vec!(a, b,)"),
        ("m!(g(a), |x| x + 1, S { a })", "m!(g(a,), |x| { x + 1 }, S { a, })"),
        ("m! { a => [b, c] }", "m! { a=>[b, /* d */ c,] }"),
        ("use a::{b, c::d};", "use a::{c::{d}, b};"),
        ("let a: extern fn() = b;", 'let a: extern "C" fn() = b;'),
        ('"a\\\\b\\""', 'r#"a\\b""#'),
        ("0xff + 1.0", "0xFF + 1."),
    ],
    different=[
        ("let (_,) = b;", "let (_) = b;"),
        ("let (A | _) = b;", "let (| A) = b;"),
        ("(a,)", "(a)"),
        ("let (a,) = b;", "let (a) = b;"),
        ("let a: (u8,);", "let a: (u8);"),
        ("m!((a,))", "m!((a))"),
        ("m! { a => (b,) }", "m! { a => (b) }"),
        ("m!((a + b))", "m!(a + b)"),
        ("m!(a, b)", "m!(a b)"),
        ("m! { a && b => }", "m! { a & &b => }"),
        ("macro_rules! m { ($($a:tt),*) => {} }", "macro_rules! m { ($($a:tt);*) => {} }"),
        ("macro_rules! m { () => {{ a }} }", "macro_rules! m { () => { a } }"),
        ("[a, 2]", "[a; 2]"),
        ("vec![a, 2]", "vec![a; 2]"),
        ("(a.b)()", "a.b()"),
        ("(a + b) * c", "a + b * c"),
        ("a - (b - c)", "a - b - c"),
        ("(a & b) == c", "a & (b == c)"),
        ("(-a).b()", "-a.b()"),
        ("(*a)?", "*a?"),
        ("&(a..b)", "&a..b"),
        ("(a + b) as u8", "a + b as u8"),
        ("(|| a)()", "|| a()"),
        ("({ a } - 1)", "{ a } - 1"),
        ("a()", "a();"),
        ("m!(a)", "m!(a);"),
        ("m! { a }", "m! { a };"),
        ("if a { 1 } else { 2 }", "if a { 1 } else { 2 };"),
        ("|| { a(); }", "|| a()"),
        ("match a { A => { b(); } }", "match a { A => b() }"),
        ('"a b"', '"a  b"'),
        ('"a\n b"', '"a\n  b"'),
        ('m! { "a b" => }', 'm! { "a  b" => }'),
        ('"\\n"', 'r"\\n"'),
        ('"a"', 'b"a"'),
        ("' '", "'\t'"),
        ("#[cfg(a)] b();", "#[cfg(c)] b();"),
        ("}\n#[cfg(a)] impl A { fn g() {}", "}\n#[cfg(b)] impl A { fn g() {}"),
        ("}\nimpl A { #![cfg(a)] fn g() {}", "}\nimpl A { #![cfg(b)] fn g() {}"),
        ("}\nimpl Debug for A { fn fmt() {}", "}\nimpl Display for A { fn fmt() {}"),
    ],
    dependent=("Cart.fmt",),
)

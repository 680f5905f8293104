from tests.code.languages.case import Case

CASE = Case(
    path="shop.php",
    source="""\
<?php
namespace Shop;

const LIMIT = 10 * 1024;
define('MODE', 'live');

interface Priced {}

enum Size: int
{
    case Small = 1;
}

#[Entity]
final class Cart
{
    public const CURRENCY = 'EUR';
    private array $items = array();

    public static function checkout($card, $retries = 3)
    {
        if ($card->total <= LIMIT && $retries != 0) {
            return pay(new Order(), "by $card", true);
        }
    }
}

function backoff(int $attempt): float
{
    return 0.5 * $attempt;
}
""",
    restyled="""\
<?php namespace Shop;
const LIMIT = (10*1_024); # Bytes.
define("MODE", "live");
interface Priced { }
enum Size : int { case Small = 1; }
#[Entity] final class Cart {
  const CURRENCY = "EUR";
  private array $items = [];
  /** @param Card $card */
  static public function checkout($card, $retries=3,) {
    IF (($card->total <= LIMIT) && $retries <> 0) return (pay(new Order, "by $card", TRUE,));
  }
}
function backoff(int $attempt) : float { return .5 * $attempt; }
""",
    symbols={
        "LIMIT": "constant",
        "MODE": "constant",
        "Priced": "type",
        "Size": "type",
        "Size.Small": "constant",
        "Cart": "class",
        "Cart.CURRENCY": "constant",
        "Cart.items": "constant",
        "Cart.checkout": "method",
        "backoff": "function",
    },
    anchor="Cart.checkout",
    wrapper="<?php\nfunction f() {\n%s\n}\n",
    same=[
        (r"$x = 'a\d$b';", r'$x = "a\\d\$b";'),
        ("list($a, $b) = $c;", "[$a, $b,] = $c;"),
        ("$x = (integer) $a;", "$x = (int)$a;"),
        ("if ($a) b(); else if ($c) d(); else e();", "if ($a) { b(); } elseif ($c) { d(); } else { e(); }"),
        ("$x = <<<A\n a\n A;", "$x = <<<A\n    a\n    A;"),
        ("require('a');", "require 'a';"),
        ("a();;", "a(); // b"),
        ("$x = match ($a) { 1 => 2 };", "$x = match ($a) { 1 => 2, };"),
    ],
    different=[
        ("$x = 'a b';", "$x = 'a  b';"),
        ('$x = "$a $b";', '$x = "$a$b";'),
        ("$x = '$a';", '$x = "$a";'),
        (r"$x = '\n';", r'$x = "\n";'),
        (r"""$x = "\'";""", """$x = "'";"""),
        ("$x = <<<A\n a\n A;", "$x = <<<A\n  a\n A;"),
        ("$x = <<<A\n$a\nA;", "$x = <<<'A'\n$a\nA;"),
        ("?> a<?php", "?>a<?php"),
        ("[, $a] = $b;", "[$a] = $b;"),
        ("($a->b)();", "$a->b();"),
        ("new (a);", "new a;"),
        ("$x = ($a and $b);", "$x = $a and $b;"),
        ("($a + $b) * $c;", "$a + $b * $c;"),
        ("($a || $b) && $c;", "$a || $b && $c;"),
        ("!($a && $b);", "!$a && $b;"),
        ("(require 'a') || b();", "require 'a' || b();"),
        ("if ($a) { if ($b) c(); } else d();", "if ($a) if ($b) c(); else d();"),
        ("if ($a); b();", "if ($a) b();"),
        ("for ($a;;) b();", "for (;$a;) b();"),
        ("$a = $b;", "$a = $B;"),
        ('/** @Route("/a") */ a();', '/** @Route("/b") */ a();'),
    ],
)

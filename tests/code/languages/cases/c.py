from tests.code.languages.case import Case

CASE = Case(
    path="shop.c",
    source="""\
#include <stdio.h>

#define LIMIT (10 * 1024)
#define TWICE(x) ((x) * 2)

typedef struct cart {
    int count;
    int (*pay)(int);
} cart_t;

typedef struct {
    int cents;
} price;

enum state { OPEN, PAID };

static const char *names[] = {"open", "paid"};

#ifdef FAST
int retries = 1;
#endif

API int checkout(cart_t *cart)
{
    int total = cart->count * 3 + 1;
#if STRICT
    if (total > LIMIT) {
#else
    if (total >= LIMIT) {
#endif
        puts("too much");
    }
    return total;
}

TEST(pays) { checkout(0); }
""",
    restyled="""\
#  include <stdio.h>
#define LIMIT \\
    (10 /* KiB */ * 1024) // Bytes.
#define TWICE( x ) ((x)*2)
typedef struct cart { int count; int (* pay)(int); } cart_t;
typedef struct { int cents; } price;
enum state { OPEN, PAID, };
static const char* names[] = { "open", "paid", };
#ifdef FAST /* Rare. */
int retries = (1);
#endif
API
int checkout(cart_t* cart) {
  int total = (cart->count*3) + 1;
#  if STRICT
  if (total>LIMIT) {
#  else
  if (total>=LIMIT) {
#  endif
    puts("too "
         "much"); }
  return (total); }
TEST( pays ) { checkout(0); }
""",
    symbols={
        "LIMIT": "constant",
        "TWICE": "function",
        "cart_t": "type",
        "cart": "class",
        "cart.count": "constant",
        "cart.pay": "constant",
        "price": "type",
        "price.cents": "constant",
        "state": "class",
        "names": "constant",
        "retries": "constant",
        "checkout": "function",
        "TEST.pays": "function",
    },
    anchor="checkout",
    wrapper="void f(void) {\n%s\n}\n",
    same=[
        ("a = b && c == d;", "a = (b && (c == d));"),
        ("a = b - c - d;", "a = (b - c) - d;"),
        ("a = 0xffu + 1.0;", "a = 0XFFU + 1.;"),
        ('g(L"ab\'");', 'g(L"a" "b\\\'");'),
        ("a(); // b \\\n c();", "a();"),
        ('#define A "ab"', '#define A "a" \\\n "b"'),
        ("#error can't", "# error  can't"),
    ],
    different=[
        ("#define A(x) x", "#define A (x) x"),
        ("#define A (1 + 2)", "#define A 1 + 2"),
        ("#define A 1 /* b */ + 2", "#define A 1 /* b */ + 3"),
        ("#define A b();\nc();", "#define A b(); c();"),
        ('#define A "// b"', '#define A "// c"'),
        ("#if A\nb();\n#endif\nc();", "#if A\nb();\nc();\n#endif"),
        ("#if A\nif (a) {\n#else\nif (b) {\n#endif\n}", "#if A\nif (a) {\n#else\nif (c) {\n#endif\n}"),
        ("#if A\n} int g(void) {\n#endif", "#if B\n} int g(void) {\n#endif"),
        ("}\n#if A\n#else\nint b;\n#endif\nvoid g(void) {", "}\n#if B\n#else\nint b;\n#endif\nvoid g(void) {"),
        ("}\n#pragma pack(1)\nstruct s { int a; };\nvoid g() {", "}\nstruct s { int a; };\nvoid g() {"),
        ("#pragma omp parallel\na();", "a();"),
        ("a = (b + c) * d;", "a = b + c * d;"),
        ("a = b - (c - d);", "a = b - c - d;"),
        ("a = (b & c) == d;", "a = b & c == d;"),
        ("a = (b, c);", "a = b, c;"),
        ("a = (B) * 2;", "a = B * 2;"),
        ("a = (T) - (b * c);", "a = (T) - b * c;"),
        ("a = (b) - c;", "a = b - c;"),
        ("(max)(a, b);", "max(a, b);"),
        ("QUOTE((a));", "QUOTE(a);"),
        ("a = sizeof (b + c);", "a = sizeof b + c;"),
        ("a = b - -c;", "a = b-- - c;"),
        ("while (a); b();", "while (a) b();"),
        ('g("\\x1" "2");', 'g("\\x12");'),
        ('g("a" "b");', 'g("a", "b");'),
        ('g("a b");', 'g("a  b");'),
        ('g("a");', 'g(L"a");'),
        ("g(' ');", "g('\t');"),
        ("a = 010;", "a = 10;"),
        ("a = 0xe + 1;", "a = 0xe1;"),
    ],
    dependent=("retries",),
)

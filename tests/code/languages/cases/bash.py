from tests.code.languages.case import Case

CASE = Case(
    path="shop.sh",
    source="""\
#!/bin/bash
readonly LIMIT=1024
ITEMS=(tea "green tea")

checkout() {
    local total=$((LIMIT * 2))
    if [ "$total" -gt 0 ] && ready; then
        pay "by $(whoami)" 'card' >/dev/null
    fi
}

backoff() {
    sleep "$1"
}
""",
    restyled="""\
#!/bin/bash
readonly LIMIT=1024; # Bytes.
ITEMS=(
  tea
  'green tea'
)
function checkout
{
  local total=$(( LIMIT*2 ))
  if [ "$total"  -gt 0 ] &&
    ready
  then pay "by `whoami`" \\
    "card" > /dev/null; fi
}
backoff () { sleep "$1"; }
""",
    symbols={"LIMIT": "constant", "ITEMS": "constant", "checkout": "function", "backoff": "function"},
    anchor="checkout",
    wrapper="f() {\n%s\n}\n",
    same=[
        ("a; b", "a # c\nb;"),
        ("a|b", "a |\n b"),
        ("case $a in (b) c;; d) e; esac", "case $a in\nb)\n c\n ;;\nd) e ;;\nesac"),
        ("for ((i=0;i<2;i++)); do a; done", "for ((i = 0; i < 2; i++))\ndo\na\ndone"),
        ("cat <<-A\n\ta\n\tA", "cat <<-A\n\t\ta\n\t\tA"),
        ('a "$( b  c )"', 'a "$(b c)"'),
    ],
    different=[
        ("a $b", 'a "$b"'),
        ("a '$b'", 'a "$b"'),
        ("a *", "a '*'"),
        ('a "$b $c"', 'a "$b$c"'),
        ('a "$(b) $(c)"', 'a "$(b)$(c)"'),
        ('a " "', 'a "  "'),
        ("a $b $c", "a $b$c"),
        ("a b\\\nc", "a b \\\nc"),
        ("a \\  b", "a b"),
        ("a \\ ", "a"),
        ("a b", "a\nb"),
        ("a; b", "a & b"),
        ("(a)", "a"),
        ("(a)", "{ a; }"),
        ("a=b", "a= b"),
        ("a 2>b", "a 2 >b"),
        ("[ $a = $b ]", "[ $a=$b ]"),
        ("[[ $a == $b ]]", "[[ $a==$b ]]"),
        ("a ${b:- c}", "a ${b:-c}"),
        ("a ${b: -1}", "a ${b:-1}"),
        ("a $b#c", "a $b#d"),
        ("a {b,c}", "a {b, c}"),
        ("cat <<A\n a\nA", "cat <<A\n  a\nA"),
        ("cat <<A\na $b\nA", "cat <<A\nc $b\nA"),
        ("cat <<A\n$a\nA", "cat <<'A'\n$a\nA"),
        ("case a in b) c;; d) e;; esac", "case a in b) c;& d) e;; esac"),
        ("for ((a;;)); do b; done", "for ((;a;)); do b; done"),
        ("a $((010))", "a $((10))"),
    ],
)

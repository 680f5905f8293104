from tests.code.languages.case import Case

CASE = Case(
    path="shop.go",
    source="""\
package shop

import (
	"errors"
	"fmt"
)

const Limit = 0xff * 1024

const (
	Open State = iota + 1
	Paid
)

//go:embed terms.txt
var terms string

type Payer interface {
	Pay(amount int) error
}

type Cart[T any] struct {
	Items []T `json:"items"`
}

//go:noinline
func (c *Cart[T]) Total() int {
	return len(c.Items) * 2
}

func Checkout(cart *Cart[int], retries int) error {
	var label = fmt.Sprint("cart", 0.5)
	if cart.Total() <= Limit && retries != 0 {
		return errors.New(label)
	}
	return nil
}
""",
    restyled="""\
// Package shop sells things.
package shop
import ("fmt"; "errors")
const (Limit = (0XFF*1_024);)
const (Open State = iota+1; Paid;)
//go:embed terms.txt
// The small print.
var terms string
type (Payer interface { Pay(amount int,) (error) })
type Cart[T any] struct { Items []T "json:\\"items\\"" }
// Total counts.
//
//go:noinline
func (c *Cart[T]) Total() (int) { return (len(c.Items)*2); }
func Checkout(
  cart *Cart[int], retries int,
) error {
  var label = fmt.Sprint(`cart`, .50)
  if ((cart.Total() <= Limit) &&
     retries != 0) { return errors.New(label) } // Too cheap.
  return nil
}
""",
    symbols={
        "Limit": "constant",
        "Open": "constant",
        "Paid": "constant",
        "terms": "constant",
        "Payer": "type",
        "Payer.Pay": "method",
        "Cart": "type",
        "Cart.Items": "constant",
        "Cart.Total": "method",
        "Checkout": "function",
    },
    anchor="Checkout",
    wrapper="package p\n\nfunc Example() {\n%s\n}\n",
    same=[
        ('x := "a\\\\\\x41\\u00e9"', "x := `a\\Aé` // Note"),
        ("x := 0XAB + 1E3", "x := 0xab + 1e3"),
        ("x := []int{1, 2}", "x := []int{\n1,\n2,\n}"),
        ("a(); b();", "a()\nb()"),
        ("for ; a; {}", "for a {}"),
        ("for ;; {}", "for {}"),
        ("switch (a) {}", "switch a {}"),
        ("var g func(a (int)) ()", "var g func(a int)"),
        ("x := a*b + c", "x := (a * b) + c"),
    ],
    different=[
        ("x := (a + b) * c", "x := a + b*c"),
        ("x := a << (b + c)", "x := a<<b + c"),
        ("x := (*T)(a)", "x := *T(a)"),
        ("x := (*T[U])(a)", "x := *T[U](a)"),
        ("x := (*[]T)(a)", "x := *[]T(a)"),
        ("x := (<-chan int)(a)", "x := <-chan int(a)"),
        ("x := (<-a).b", "x := <-a.b"),
        ("var c chan (<-chan int)", "var c chan<- chan int"),
        ("var g func(a, b)", "var g func(a b)"),
        ("var g func() (a, b)", "var g func() (a b)"),
        ("g(a, -b)", "g(a - b)"),
        ("g(a...)", "g(a)"),
        ("x := a[b:]", "x := a[:b]"),
        ("for a(); ; {}", "for ; ; a() {}"),
        ("if a(); b {}", "if b {}"),
        ('x := "a b"', 'x := "a  b"'),
        ("x := `\n`", "x := `\n\t`"),
        ('x := "\\n"', "x := `\\n`"),
        ('x := "\\xe9"', 'x := "\\u00e9"'),
        ("x := 'a'", 'x := "a"'),
        ("x := ' '", "x := '\t'"),
        ("x := 1", "x := 1.0"),
        ("x := 010", "x := 10"),
        ("type A B", "type A = B"),
        ("var a = 1", "const a = 1"),
        ("const (a = iota; b = iota;)", "const a = iota; const b = iota"),
        ("g()\n// Output:\n// a", "g()\n// Output:\n// b"),
    ],
    dependent=("Paid",),
)

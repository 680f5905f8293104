from tests.code.languages.case import Case
from tests.code.languages.cases.javascript import DIFFERENT, SAME

CASE = Case(
    path="shop.ts",
    source="""\
export const LIMIT: number = 10 * 1024;

export type Method = "card" | "cash";

export interface Item {
  price: number;
  describe(long?: boolean): string;
}

export enum State {
  Open = 1,
  Paid,
}

@Injectable()
export abstract class Cart<T extends Item> {
  private readonly items: T[] = [];

  abstract clear(): void;

  @cached(60)
  total(): number {
    return this.items.reduce((sum, item) => sum + item.price, 0);
  }
}

export function checkout(cart: Cart<Item>): void;
export function checkout(cart: Cart<Item>, retries = 3): void {
  if (cart.total() <= LIMIT && retries !== 0) {
    pay(cart as Payable, "card");
  }
}

namespace Tax {
  export const rate = (net: number) => net * 0.2;
}

declare function pay(cart: Payable, method: Method): void;
""",
    restyled="""\
export const LIMIT : number = (10*1024)
export type Method =
    | 'card' // The usual one.
    | 'cash'
export interface Item { 'price': number, describe(long?: boolean,): string }
export enum State { 'Open' = 1, Paid }
@Injectable() export abstract class Cart<T extends Item,> {
    private readonly items: (T)[] = []
    abstract clear(): void
    @cached(60)
    // The sum.
    total(): number { return this.items.reduce((sum, item) => (sum + item.price), 0) }
}
export function checkout(cart: Cart<Item>): void
export function checkout(
    cart: Cart<Item>, retries = 3,
): void {
    if ((cart.total() <= LIMIT) && retries !== 0) { pay((cart as Payable), 'card') }
}
namespace Tax { export const rate = (net: number) => net * .20 }
declare function pay(cart: Payable, method: Method): void
""",
    symbols={
        "LIMIT": "constant",
        "Method": "type",
        "Item": "type",
        "Item.price": "constant",
        "Item.describe": "method",
        "State": "type",
        "Cart": "class",
        "Cart.items": "constant",
        "Cart.clear": "method",
        "Cart.total": "method",
        "checkout": "function",
        "Tax": "module",
        "Tax.rate": "function",
        "pay": "function",
    },
    anchor="checkout",
    wrapper="async function f() {\n%s\n}\n",
    same=[
        *SAME,
        ("let x: A & B | C", "let x: | (A & B) | C"),
        ("let x: readonly A[] | B", "let x: (readonly A[]) | B"),
        ("let x: typeof a[number]", "let x: (typeof a)[number]"),
        ("let x: {a: 1, b: 2}", "let x: {\na: 1\nb: 2;\n}"),
        (
            "interface A { (): B; <T>(a: T): C<T>; <U>(): U }",
            "interface A {\n(): B\n// Note\n<T>(a: T): C<T>\n<U>(): U\n}",
        ),
        ("let x: ({ a }: B) => C", "let x: ({\na\n}: B) => C"),
        ("a || b && c!.d", "a || (b && c!.d)"),
        ("x = a as T ? b : c", "x = (a as T) ? b : c"),
        ("x = <T>(a: T) => a", "x = <T,>(a: T) => a"),
    ],
    different=[
        *DIFFERENT,
        ("(a && b)!.c", "a && b!.c"),
        ("(a + b!.c).d", "a + b!.c.d"),
        ("(await a<T>(b)).c", "await a<T>(b).c"),
        ("(await a)<T>(b)", "await a<T>(b)"),
        ("(a as T) | b", "a as T | b"),
        ("a + (b as T)", "a + b as T"),
        ("let x: readonly (A[] | B)", "let x: readonly A[] | B"),
        ("let x: (A | B)[]", "let x: A | B[]"),
        ("let x: (keyof A)[]", "let x: keyof A[]"),
        ("let x: (() => A) | B", "let x: () => A | B"),
        ("let x: (() => A) extends B ? C : D", "let x: () => A extends B ? C : D"),
        ("let x: `a ${B}`", "let x: `a${B}`"),
        ("let x: ({\na\n}: B) => C; y = `a\n<b`", "let x: ({\na\n}: B) => C; y = `a,<b`"),
        ("let x: 'string'", "let x: string"),
        ("let x: {a?: B}", "let x: {a: B}"),
    ],
)

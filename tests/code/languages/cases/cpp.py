from tests.code.languages.case import Case
from tests.code.languages.cases import c

CASE = Case(
    path="shop.h",
    source="""\
#pragma once

namespace shop VISIBILITY(default) {

constexpr int kLimit = 10 * 1024;

using Prices = std::vector<std::vector<int>>;

template <typename T>
class SHOP_API Cart : public Base {
 public:
  explicit Cart(int count) : count_(count) {}
  ~Cart();
  bool operator==(const Cart& other) const;
  operator bool() const { return count_ > 0; }
  int& total() REQUIRES_LOCK(mutex);

 private:
  int count_ = 0;
};

template <typename T>
int& Cart<T>::total() {
  return count_;
}

[[nodiscard]] inline int checkout(int cents) {
  auto fee = [](int x) { return x * 2 + 1; };
  log("paid in full");
  return fee(cents);
}

}  // namespace shop

TEST(Shop, Pays) {
  EXPECT_EQ(1, 2);
}
""",
    restyled="""\
#pragma once
namespace shop VISIBILITY(default)
{
constexpr int kLimit = (10 * 1'024);
using Prices = std::vector< std::vector<int> >;
template<typename T> class SHOP_API Cart: public Base
{
public:
    explicit Cart(int count)
        : count_(count)
    {};
    ~Cart();
    bool operator == (const Cart &other) const;
    operator bool () const { return (count_ > 0); }
    int &total() REQUIRES_LOCK(mutex);
private:
    int count_ = 0; ///< Items.
};
template<typename T> int &Cart<T>::total() { return count_; }
[[nodiscard]]
inline int checkout(int cents) { auto fee = [](int x) { return (x*2) + 1; };
    log("paid " "in full"); return fee(cents); }
}
TEST(Shop, Pays) { EXPECT_EQ(1, 2); }
""",
    symbols={
        "shop.kLimit": "constant",
        "shop.Prices": "type",
        "shop.Cart": "class",
        "shop.Cart.Cart": "method",
        "shop.Cart.~Cart": "method",
        "shop.Cart.operator==": "method",
        "shop.Cart.operator_bool": "method",
        "shop.Cart.total": "method",
        "shop.Cart.count_": "constant",
        "shop.checkout": "function",
        "TEST.Shop.Pays": "function",
    },
    anchor="shop.checkout",
    wrapper=c.CASE.wrapper,
    same=[*c.CASE.same, ("A<B<C>> a{1, 2};", "A<B<C> > a{1, 2,};")],
    different=[
        *c.CASE.different,
        ('g(R"x(a " // b)x");', 'g(R"x(a " // c)x");'),
        ('g(R"(a\n b)");', 'g(R"(a\n  b)");'),
        ("decltype(auto) a = (b);", "decltype(auto) a = b;"),
        ("decltype((b)) a = b;", "decltype(b) a = b;"),
        ("A a(b);", "A a{b};"),
        ("a = 1_Km;", "a = 1_km;"),
        ("a << (b & c);", "a << b & c;"),
    ],
    dependent=("shop.Cart.total",),  # Declared in its class, and defined outside it.
)

from tests.code.languages.case import Case

CASE = Case(
    path="shop.rb",
    source="""\
LIMIT = 10 * 1024
NOTICE = <<~TEXT
  Sold out
TEXT

module Shop
  class Cart < Base
    attr_reader :items

    def self.empty
      new([], :currency => 'EUR')
    end

    def checkout(card, retries = 3)
      if total <= LIMIT && retries != 0
        items.each { |item| pay(item, "by #{card}") }
      end
    end

    private def total
      items.sum * 1.5
    end
  end
end
""",
    restyled="""\
LIMIT = (10*1_024) # Bytes.
NOTICE = <<~TEXT
      Sold out
  TEXT
module Shop
    class Cart < Base
        attr_reader(:items)
        def self.empty(); new([], currency: "EUR",); end
        # Pays.
        def checkout card, retries=3
            if ((total <= LIMIT) && retries != 0) then
                items.each do |item|
                    pay item, "by #{ card }"
                end
            end
        end
        private def total; items.sum() * 1.50; end
    end
end
""",
    symbols={
        "LIMIT": "constant",
        "NOTICE": "constant",
        "Shop": "module",
        "Shop.Cart": "class",
        "Shop.Cart.items": "constant",
        "Shop.Cart.empty": "method",
        "Shop.Cart.checkout": "method",
        "Shop.Cart.total": "method",
    },
    anchor="Shop.Cart.checkout",
    wrapper="def f\n%s\nend\n",
    same=[
        (r"x = 'it\'s \d'", r'x = "it' + r"'s \\d" + '"'),
        ("x = %q(a)", "x = 'a'"),
        ("x = %w[a b]", "x = ['a', \"b\",]"),
        ("x = %i[a b]", "x = [:a, :'b']"),
        ("x = {:a => 1}", "x = { a: 1, }"),
        ("x = 0xff + 1000", "x = 0XFF + 1_000"),
        ("a; b", "a\n=begin\nc\n=end\nb"),
        ("return(1)", "return 1"),
        ("while (a) do b end", "while a\nb\nend"),
        ("a.\n  b", "a\n  .b"),
        ("a + (b * c)", "a + b * c"),
    ],
    different=[
        ("x = 'a b'", "x = 'a  b'"),
        ('x = "#{a} #{b}"', 'x = "#{a}#{b}"'),
        (r"x = '\n'", r'x = "\n"'),
        ("x = '#{a}'", 'x = "#{a}"'),
        ("x = '#@a'", 'x = "#@a"'),
        ("x = :a", "x = 'a'"),
        ("x = {'a': 1}", "x = {'a' => 1}"),
        ("x = %w[a b]", r"x = %w[a\ b]"),
        (r"x = %w[a\n]", r"x = %W[a\n]"),
        ("x = /a b/", "x = /a  b/"),
        ("x = <<-A\n a\nA", "x = <<-A\n  a\nA"),
        ("x = <<~A\n a\n b\nA", "x = <<~A\n a\n  b\nA"),
        ("g(<<A,\na\nA\n1)", "g(<<A,\nb\nA\n1)"),
        ("x = [<<A,\na\nA\n]", "x = [<<A,\nb\nA\n]"),
        ("g { |a,| a }", "g { |a| a }"),
        ("g { |;a| a }", "g { |a| a }"),
        ("a, = b", "a = b"),
        ("super", "super()"),
        ("a", "a()"),
        ("x -1", "x(-1)"),
        ("g a.b { c }", "g a.b do c end"),
        ("g(a.b do c end)", "g a.b do c end"),
        ("g(h(a) { c })", "g h a do c end"),
        ("g(a) || b", "g a || b"),
        ("g(a).b", "g (a).b"),
        ("g({a: 1})", "g(a: 1)"),
        ("x = (a and b)", "x = a and b"),
        ("(a + b) * c", "a + b * c"),
        ("(a || b) && c", "a || b && c"),
        ("a - (b - c)", "a - b - c"),
        ("defined?(a) && b", "defined? a && b"),
        ("a\n-b", "a - b"),
        ("x = 1", "x = 1.0"),
    ],
)

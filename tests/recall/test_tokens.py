"""The token estimate. `make bench-budget` measures it against the tokenizers themselves."""

import pytest

from gitmem.recall.tokens import estimate

# Texts, and what cl100k_base counts for each.
COUNTED = {
    "English": (
        "Refunds must reuse the idempotency key of the original charge, or the gateway will pay the customer twice.",
        24,
    ),
    "code": ("if (response.statusCode >= 500 && retries < MAX_RETRIES) { return this.scheduleRetry(request); }", 22),
    "trace": ('File "/srv/shop/billing/gateway.py", line 214, in capture_payment raise GatewayTimeout(order_id)', 23),
    "hex": ("9f2c41d07be3a65c18e0f4b7d2a9c3e15b8067fa 3e1b7c90-52ad-4f68-b1c4-0d9e7a2f6358", 61),
    "base64": ("q7Zk3Vt0bXJ9wLpA2nYc8RfHu1GdEs5MjoKi4xTzNvBhQ6aWyPlC+eUgSmD/rFOI", 55),
    "Chinese": ("退款必须使用原始请求的幂等键，否则支付网关会重复向客户付款，并且无法自动撤销。", 39),
    "Japanese": ("返金には元の請求と同じキーを使用してください。そうしないと二重に支払われます。", 37),
    "Russian": ("При возврате нужно использовать ключ исходного платежа, иначе шлюз заплатит клиенту дважды.", 36),
    "emoji": ("Deploy 🚀🔥 then check 🐛🔍 and celebrate 🎉🍾🥳", 26),
}


# How far the estimate may exceed the count. One line strays further than a whole context does.
USUAL_EXCESS = 0.1
LARGER_EXCESS = {
    "code": 0.4,  # For these two, the estimate also covers GPT-2's larger count.
    "trace": 0.6,
    "Russian": 0.3,
    "emoji": 0.15,
}


@pytest.mark.parametrize("kind", COUNTED)
def test_the_estimate_is_near_the_real_count_and_not_below(kind):
    text, real = COUNTED[kind]
    assert real <= estimate(text) <= real * (1 + LARGER_EXCESS.get(kind, USUAL_EXCESS))


def test_the_estimate_of_mixed_text_is_within_a_sixth_of_the_real_count():
    real = sum(count for _, count in COUNTED.values())
    estimated = sum(estimate(text) for text, _ in COUNTED.values())
    assert real <= estimated <= real * 7 / 6


def test_lines_add_up():
    lines = [f"{text}\n" for text, _ in COUNTED.values()] + ["\n", "  \n"]
    assert estimate("".join(lines)) == sum(map(estimate, lines))


def test_nothing_is_free_but_the_empty_text():
    assert estimate("") == 0
    assert all(estimate(chr(point) * 40) > 1 for point in (*range(0x300), 0xDC80, 0xE000, 0x10FFFF))

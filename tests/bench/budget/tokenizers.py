"""Real tokenizers: tiktoken, with the vocabularies that js-tiktoken ships, so that nothing else is fetched."""

import base64
import json
import sys
from functools import cache

from tests.bench.downloads import npm, pip

NAMES = ("cl100k_base", "o200k_base", "gpt2")


@cache
def tokenizer(name):
    sys.path.append(str(pip("tiktoken", "0.14.0")))
    import tiktoken

    source = (npm("js-tiktoken", "1.0.21") / f"dist/ranks/{name}.js").read_text()
    data = json.loads(source[source.index("{") : source.rindex("}") + 1])
    ranks = {}
    for line in filter(None, data["bpe_ranks"].split("\n")):
        _, first, *tokens = line.split(" ")
        ranks |= {base64.b64decode(token): rank for rank, token in enumerate(tokens, int(first))}
    return tiktoken.Encoding(name, pat_str=data["pat_str"], mergeable_ranks=ranks, special_tokens={})


def count(name, text):
    return len(tokenizer(name).encode_ordinary(text))

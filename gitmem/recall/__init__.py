"""Ranking memories for a task, and packing them into a token budget.

- `rank` is the way in. It gathers `signals` with `wording`, `code_signals`, `line_signals` and `relation_signals`,
  and orders them with `scoring` and `decay`. `quoted_errors` gives one more signal, for a command's output.
- `prompt_wording` is `wording` for a prompt, which must match better. Both know the `common_words`.
- `pack` fills a budget, with `markdown` for the text and `tokens` for its cost.
- `path_lookup`, `properties` and `compare` answer questions that other commands have too.
- `centrality`, `outline` and `signatures` make the map of a repository.
"""

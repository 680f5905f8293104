"""Having a model settle the review queue: gitmem lays out the evidence, the model judges, and a person approves.

`queue.py` says what is asked about, `prompt.py` and `excerpts.py` write the question, `answers.py` checks what comes
back, and `carry_out.py` stores it.
"""

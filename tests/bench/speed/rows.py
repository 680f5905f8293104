"""What is measured, and its targets."""

FIRST_READ = "Agent hook: first read of a file never asked about"
EDITED_READ = "Agent hook: first read of a file with unseen content"
START = "Agent hook: session start"
READ = "Agent hook: file read again"
PROMPT = "Agent hook: prompt"
MOVED_READ = "Agent hook: file read after HEAD moves"
CONTEXT = "`context`"
MOVED_CONTEXT = "`context` after HEAD moves"
SEARCH = "`search`"
ADD = "`add`"
INFERRING_ADD = "`add` with inference"
COLD_INFERRING_ADD = "`add` with inference, nothing parsed yet"
IDLE_PUSH = "pre-push: no refs"
CODE_PUSH = "pre-push: a code commit"
MERGE = "post-merge: 100 files"
COLD = "First `context` in a new clone"
FREE_COMMAND = "Before a command that no guard has"
STOPPED_COMMAND = "Before a command that is stopped"
CLEAN_EDIT = "After an edit"
BREAKING_EDIT = "After an edit that breaks a rule"
CHECK = "`check` on 50 files, with only the guards in the store"
STALE_CHECK = "`check` on 50 files, each of which leaves a memory stale"

WARM_READS = (START, READ, PROMPT, CONTEXT, SEARCH)

# The number of memories at which the targets hold. Other sizes get no verdict.
REFERENCE_SIZE = 10_000

# The most that a row may take, in multiples of bare Python's start. Each must also be ahead of every peer
# that has the operation. Tables list these rows first, in this order.
TARGETS = {FIRST_READ: 14, EDITED_READ: 14, START: 7, READ: 7, PROMPT: 7, SEARCH: 11, ADD: 16}
TARGETS |= {INFERRING_ADD: 50, COLD_INFERRING_ADD: 200}

# The same with 200 guards, at every size.
GUARD_TARGETS = {FREE_COMMAND: 7, STOPPED_COMMAND: 7, CLEAN_EDIT: 20, BREAKING_EDIT: 20, CHECK: 100}
GUARD_BYTES = 200_000_000

# The peers' row to compare with, where it is not the same row. Their read hooks are timed once, warm.
PEER_ROWS = {FIRST_READ: READ, EDITED_READ: READ}

# Adds go on until loose objects are packed, or are this many.
# Git packs at about 6,700, but estimates the count from one folder of 256 and so may be late.
LOOSE_OBJECTS = 10_000

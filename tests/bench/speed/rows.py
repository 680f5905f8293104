"""What is measured, and its targets."""

START = "Agent hook: session start"
READ = "Agent hook: file read"
PROMPT = "Agent hook: prompt"
FIRST_READ = "Agent hook: file never asked about"
EDITED_READ = "Agent hook: file with unseen content"
MOVED_READ = "Agent hook: file read after HEAD moves"
CONTEXT = "`context`"
MOVED_CONTEXT = "`context` after HEAD moves"
SEARCH = "`search`"
ADD = "`add`"
IDLE_PUSH = "pre-push: no refs"
CODE_PUSH = "pre-push: a code commit"
MERGE = "post-merge: 100 files"
COLD = "First `context` in a new clone"

HOOKS = (START, READ, PROMPT)
WARM_READS = (*HOOKS, CONTEXT, SEARCH)

REFERENCE_SIZE = 10_000

# Each pair is for stores up to the reference size, and for larger ones.
RATIOS = {
    **dict.fromkeys(HOOKS, (5, 8)),
    **dict.fromkeys((CONTEXT, SEARCH), (8, 12)),
    ADD: (15, 20),
    **dict.fromkeys((IDLE_PUSH, CODE_PUSH), (5, 5)),
    MERGE: (60, 150),
    COLD: (150, None),
}
MEGABYTES = (50, 80)
COLD_SCALING = 10
LEAD_OVER_PEERS = 4
BYTES_PER_ADD = 2000
# Git packs at about 6,700, but estimates the count from one folder of 256 and so may be late.
LOOSE_OBJECTS = 10_000

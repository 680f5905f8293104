"""What is measured, and its targets."""

SYNC = "`sync` with nothing to do"
INIT = "`init` in a new clone"
PUSH = "`git push` of one memory"
PULL = "`git pull` of one commit"

# The rows of the agent's hook are named for an event and for what came before it.
EVENTS = {"SessionStart": "Session start", "PostToolUse": "Read of the busiest file"}
IN_NEW_CLONE = "in a new clone"
AFTER_COMMIT, AFTER_PULL, AFTER_CHECKOUT = "after a commit", "after a pull", "after a checkout"


def hook(event, when):
    return f"{EVENTS[event]} {when}"


# The most CPU time that a row may take on the aged store, in multiples of bare Python's start.
TARGETS = {SYNC: 40, PUSH: 40, PULL: 40}
TARGETS |= {hook(event, IN_NEW_CLONE): 40 for event in EVENTS}
TARGETS |= {hook(event, when): 20 for event in EVENTS for when in (AFTER_COMMIT, AFTER_PULL, AFTER_CHECKOUT)}

# These two hold for each row that has a target.
MOST_GROWTH = 2
PEAK_BYTES = 100e6

MOST_FETCHES = 9  # For the first `status` in a blobless clone.

"""The state of each memory in a checkout. It joins two answers: `branches` says which version applies, and `anchors`
says whether its evidence holds.
"""

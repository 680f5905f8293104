"""Operations that add or change records, and the policy on who may change what."""

"""The worth form: a user says what one throw or one card is worth, and the best is chosen.

The user's function, run as plain Python, is the definition (`interpreted`). For speed it is also
translated into a loop over the batch, which LLVM compiles (`compiler`) and Python checks
(`auditing`).
"""

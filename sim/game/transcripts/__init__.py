"""Games that were played elsewhere: reading them, checking them against the rules, writing them.

`text` divides a transcript into games, and `deals` reads one game's lines. `rows` turns a table
into such lines, and `records` reads JSON. Each gives what was `written`, for `checking`.
"""

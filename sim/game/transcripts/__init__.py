"""Games that were played elsewhere: reading them, checking them against the rules, writing them.

`text` and `records` read the two forms into what was `written`. `turns` and `counting` then go
through each deal, and `checking` makes whole games of them.
"""

"""An analysis of games that were played elsewhere: what was luck, and what went wrong?"""

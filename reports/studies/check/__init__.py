"""A check: is a plugin fit to be entered?"""

"""A comparison: is one strategy better than another?"""

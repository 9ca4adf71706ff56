"""A review: where does a strategy lose points?"""

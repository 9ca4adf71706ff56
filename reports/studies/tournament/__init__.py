"""A tournament: which of many strategies is best?"""

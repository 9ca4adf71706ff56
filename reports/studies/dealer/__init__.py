"""The dealer study: what is the deal worth?"""

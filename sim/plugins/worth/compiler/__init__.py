"""Translating a worth function into one loop that numba compiles.

    sources, scopes                              a function's syntax tree, and its names
    values, expressions, calls, translator       from that tree to a `program`, layer on layer
    driver, compiled                             the loop round it, and numba's compiling of it
    datatypes, scalars, sequences, operations    what the program calls; `prelude` is inlined

Every helper function is inlined, generators become loops, and all data from outside the function
is read at run time from one block of `constants`. The compiled code does not try to follow Python
through an error, a huge number or an endless loop. It gives up on that decision, and Python
makes it. So it need only be right where it succeeds.
"""

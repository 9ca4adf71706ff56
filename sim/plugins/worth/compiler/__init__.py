"""Translating a worth function into machine code that values every choice of a batch.

    sources, scopes                           a function's syntax tree, and its names
    values, constants                         what is known about values, and data from outside
    builder, arithmetic, objects, translator  from that tree to LLVM's text, layer on layer
    primitives, library                       Python's own classes and functions, to be translated
    advice                                    what to write in place of what is not compiled
    compiled, machine                         the passes, LLVM's compiling, and running the result

The compiled code does not try to follow Python through an error, a huge number or an endless loop.
It gives up on that decision, and Python makes it. So it need only be right where it succeeds.
"""

"""The `criblab` command. It only reads options and prints: the work is in the library."""

"""Playing the board: what lies behind `champion`."""

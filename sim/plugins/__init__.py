"""Finding and loading a player, and adapting each form of strategy to the batch form."""

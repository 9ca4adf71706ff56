"""What self-play has learned to add to the model's equities, wherever the game can end this deal.

The model expects the opponent to throw and peg as `expert` does. Near home a good opponent plays
to get out, or to stop one, so there the model's equity for a choice is only a prior.
"""

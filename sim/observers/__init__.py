"""What is tallied as games are played, and rows of games and deals."""

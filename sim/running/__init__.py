"""Playing a run: chunks, workers, clusters, isolation, the checks before it, and replays."""

"""What a home score sheet shows, compared with simulated games between equals."""

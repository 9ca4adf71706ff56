"""What a home score sheet shows, beside what simulated equals would."""

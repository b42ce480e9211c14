"""Studies: many runs, here or on a cluster, and what they show together."""

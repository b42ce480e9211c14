"""Neural agents that learn to talk, and then talk in wire messages."""

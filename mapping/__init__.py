"""RatSLAM: local views, pose cells, the experience map and routes over it."""

"""The ways of seeing a place: panoramas, laser scans, image features and plain glances."""

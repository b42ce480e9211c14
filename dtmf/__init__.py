"""Tones, decoding and ranging: samples in, events out."""

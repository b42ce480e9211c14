"""Recordings of every kind, each as a stream of observations for the mapper."""

from lingodroids.mapping.recordings.observation import Observation, Reporter
from lingodroids.mapping.recordings.reading import read_recording
from lingodroids.mapping.recordings.ros_topics import Topics

__all__ = ["Observation", "Reporter", "Topics", "read_recording"]

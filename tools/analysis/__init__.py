"""What can be done with a run afterwards: report, replay and export."""

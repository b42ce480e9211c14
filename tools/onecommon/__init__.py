"""The `onecommon` commands."""

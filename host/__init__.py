"""What runs on the host: the director, the results and the report."""

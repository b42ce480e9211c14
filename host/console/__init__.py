"""The operator's console: a web page, and the same controls in the terminal."""

"""`lingodroids dyad`."""

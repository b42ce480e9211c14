"""`lingodroids bench`: what each command costs, and how that grows."""

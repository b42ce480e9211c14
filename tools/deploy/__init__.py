"""`lingodroids deploy`: put this lingodroids and a site on a robot's computer."""

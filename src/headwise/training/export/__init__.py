"""From trained networks to a finished model."""

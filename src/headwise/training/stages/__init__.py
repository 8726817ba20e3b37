"""The stages of each recipe, and the one loop that runs them."""

"""Training: the only part that imports torch. `job` imports it only when it runs."""

"""Training: the only part that imports torch. `api` and `job` import it only when called."""

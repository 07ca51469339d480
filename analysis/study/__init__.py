"""The study file, its stages and the store of their results."""

"""The notebook runner, the site, and the evaluation report."""

"""Plain functions of climate."""

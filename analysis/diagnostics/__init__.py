"""Plain functions of daily flow. They touch no file and draw nothing."""

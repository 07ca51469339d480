"""Daily series: calendar, units, gaps and pairing, checked once for all that follows."""

"""The nbgrader side of a term: starters, the exchange, the gradebook and manual marks."""

"""What nbgrader's own commands load, so that they release, grade and export our way."""

"""The public checks in a student's repository. This package is copied into the kit."""

"""Marking by people: a page on its own server, and sheets for those who work apart.

    static/ (the page) -> server (routes) -> students (totals, holds), desk (answers) -> saving
    server -> reservations (who is about to mark what)
    desk, sheets (CSV files to fill in) -> order (like answers together)

Marks are kept by records/marks.py, and every total comes from records/standing.py.
"""

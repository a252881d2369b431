"""A term's records. Facts are decided once and stored, and every grade is derived from them.

What is stored, in records.db:

    rows, store, database   the rows; their tables and the notebooks; SQLite's errors and backups
    term, locking, origin   an opened --out folder, and the course that graded it
    upgrade                 opens the folders of earlier releases

What adds to it:

    arrivals     downloads. `purpose` says for which assignment, `students` and `teams` whose.
    rosters      class lists, groups and times. `identity` compares ids and names.
    extensions   the lines of extensions.csv
    verdicts     what the suites made of each notebook
    marks        what TAs enter, with `rubric`. `answers` and `copying` find what they read.
    decisions    a TA's choice of a hand-in, and settled holds
    sending      what has left, and `history`, every change to a total

What is derived, from `facts`:

    standing     a StudentResult, through `choice`, `lateness` and `holds`

Nothing here imports nbgrader.
"""

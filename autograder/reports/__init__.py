"""Results, as people read them: feedback pages, grades.csv, the class report and the summary.

Start at `batch`, which is one run from end to end. It calls a module for each thing written:

    feedback      feedback/<student>.html
    gradesheet    grades.csv
    overview      report.html, with `similarity` for code and `same_words` for written answers

`terminal` and `account` are what `grade` and `show` print. `pages` and `typeset` make HTML, and
`refresher` repeats a run while people mark.
"""

"""Results, as people read them: feedback pages, grades.csv, the class report and the summary."""

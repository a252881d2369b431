"""From a notebook's cells to a verdict.

grader       keeps fork servers and references ready between notebooks
assignment   grades one notebook; start at `AssignmentGrader.grade`
trial        runs one exercise's claims
explanation  turns a trial into the claims' score and feedback
diagnosis    looks for the cause of a failure in the outputs
rules        gives 0 to an answer that uses a forbidden library
slips        mends a wrong answer, which locates its faults
scoring      scores it again, from its mend, its known mistake and its claims
counterexample  a public input on which it is wrong
reference    what the solution and the known mistakes return
mistakes     the catalogue of known mistakes
snapshot     the course's files for one run, and the key of a cached verdict
"""

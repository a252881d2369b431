"""A page of questions about each student's own code, with a key that running the code proved.

pages      one run from end to end: whose code, the jobs, and the printed files
process    what a grader process does with a viva's job
paper      chooses one student's questions; start at `write_paper`
changes    the questions about a changed, a removed or a moved line
tracing    the questions about a shape or a value
working    an answer that passes its claims, and the runs that prove a key
listing    the student's code as it is printed
edits      small edits of a listing
inputs     small inputs, drawn from those of the claims
wording    inputs and wrong results, in words
probe      the part that runs in the locked worker
"""

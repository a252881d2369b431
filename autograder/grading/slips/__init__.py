"""Grade a wrong answer by mending it. docs/slips.md describes the whole.

mending     start here: `Mender.mend` transplants, shrinks and confirms
answer      the student's code as one text, and changes of it
align       pairs a donor's variables with the student's
transplant  the fewest of the donor's statements that make the answer pass
search      tries small edits, the likeliest first
edits       the registry of those edits
suspects    which statements to edit first, from a trace of their values
words       code as words, to borrow and to compare
syntax      edits of a cell that Python cannot read, which `assignment` tries first
running     runs edited code in a worker
checking    whether a version passes, and how much work is left to spend
pricing     what the faults cost
showing     the marked lines and their notes
"""

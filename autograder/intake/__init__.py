"""From one student's files to (assignment, cells, time). The input is only read.

    tree        folders and zips alike
    bundle      the files of one student's
    search      reads each file, and `recognise` says for which assignment it is
    choose      one file for each assignment, with its time from `times`
    delivery    all of that, for one student

A kit carries this room, so it knows no platform. `platforms` finds whose files are whose.
"""

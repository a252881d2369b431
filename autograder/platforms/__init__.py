"""What is particular to each platform. Nothing else in the package knows their formats.

A platform's module has what the platform offers of these:

    bundles(folder)                the hand-ins, if the folder is its download     downloads.py
    is_roster(header), people(..)  its table of students                           rosters.py
    export.write(export, ..)       files to upload                                 export.py
    api.PAGE and a Site            its server, for `pull` and `push`               addresses.py

They only read and write. The records decide which student and which assignment something is for.
"""

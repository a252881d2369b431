"""Where students' code runs: a locked process that holds nothing secret and speaks plain data.

Inside:  server (forks) -> lock -> child (serves requests) -> runner (runs the code)
Outside: launcher (starts children) -> process (enforces limits) -> session (loads and calls)
Both:    wire (the messages)
"""

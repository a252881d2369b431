"""From a notebook's cells to a verdict.

jobs (runs them anywhere) -> judge (a warm pytest process) -> examiner (one notebook)
-> trial (one exercise's claims) -> diagnosis and explanation (why it failed)
The oracle supplies what the solution and the known mistakes return.
"""

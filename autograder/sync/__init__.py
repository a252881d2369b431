"""`pull` and `push`: a term's records and a platform's server."""

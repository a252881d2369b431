"""Canvas: its download, its gradebook, files to upload to it, and its API."""

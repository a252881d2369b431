"""Moodle: its download, its worksheet, files to upload to it, and its web service."""

"""Verification with no neural embedding.

The filters and the mean face show what the person looks like, so the site never stores or uses them.
"""

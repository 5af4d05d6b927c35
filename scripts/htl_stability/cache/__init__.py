"""Finished work on disk: digests, bundles and the record of what was published."""

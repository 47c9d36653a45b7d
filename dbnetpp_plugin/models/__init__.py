"""The network's registry classes.

Any of these modules may be the first to import MMOCR, which then imports the others while
it is half initialised. So one that imports MMOCR never takes a name from another that does.
"""

"""The class photo: find the faces, name those that the teacher leaves in, and mark whom the teacher confirms.

The photos stay in the teacher's browser and are sent again with each step, so the server keeps nothing.
"""

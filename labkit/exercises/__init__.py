"""One file a lesson: model answers, cases, known mistakes and hints.

Students: the answers are in here. `hint` will teach you more than reading them.
"""

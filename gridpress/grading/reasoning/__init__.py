"""What each step rests on, and from that the choice of a hint.

The engine finds a step. This plain Python works it again on other pencil marks, to learn whether it
still holds without the steps before it.
"""

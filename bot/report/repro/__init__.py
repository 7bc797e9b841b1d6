"""Proposes candidates for a thread's repro, likeliest first. Runs decide which of them is right.

posts.py        cuts a post into blocks, commands and prose
ranking.py      orders the blocks, and commands.py the commands
assembly.py     makes one candidate of some blocks and a command
candidates.py   lists the candidates
"""

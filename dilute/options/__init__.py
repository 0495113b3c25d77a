"""Every option, defined once for the command line, model files and Python.

Nothing here imports a numerical library, so that `--help` is instant.
"""

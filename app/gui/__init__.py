"""The window. Everything here runs on the main thread, unless its docstring says otherwise."""

"""The workstation: records, reports, the window and the command line."""

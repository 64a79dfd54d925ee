"""The command line. Each command imports its work only when run, so that help is instant."""

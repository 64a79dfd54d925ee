"""The records: cases, fields, decisions and reports, with the rules that guard them. No Qt."""

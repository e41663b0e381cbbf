"""A result as plain data for people: a finding, tables and charts."""

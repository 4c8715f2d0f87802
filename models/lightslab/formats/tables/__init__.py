"""Tables of levels: delimited text, JSON and property lists."""

"""Tables of levels: delimited text, JSON and workbooks."""

"""Files that are no text: arrays, pictures and workbooks."""

"""Finding the table in a text by the shape of its rows: its separator, header, body and summary rows."""

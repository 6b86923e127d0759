"""One writer for each kind of file that is only ever exported. `formats.export` chooses among them."""

"""One short module per executable: it parses, loads, calls the library and saves."""

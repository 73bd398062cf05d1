"""One module a page, each with a `page()` function."""

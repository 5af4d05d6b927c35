"""One module a kind of figure: `tabulate` picks its numbers, `draw` and `caption` show them."""

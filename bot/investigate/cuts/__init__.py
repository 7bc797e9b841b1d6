"""Ways to make a text smaller. Each offers smaller versions to a function `keep`, which says whether it took one."""

"""A target table's rows as named steps of SQL. A table without such rules needs only the first.

rows       each FROM table's rows, filtered, with the keys that they have in the source
numbered   with new keys, beside the old ones
linked     with references to new keys in place of old ones
all        the rows of all FROM tables
kept       without the orphans that are dropped
tree       nor those whose parent in the same table is, and their descendants
final      with NULL for the other orphans' references
"""

from ractgraph.transform.steps.named import Step
from ractgraph.transform.steps.orphans import Steps

__all__ = ["Step", "Steps"]

"""What a column holds, whatever type it is stored as: times, flags, codes, people and the like."""

import numpy as np

from ractgraph.matching.arrays import Floats
from ractgraph.matching.graph.concepts import FAMILIES
from ractgraph.matching.graph.layout import Layout
from ractgraph.matching.graph.texts import Vocabulary

# Each with some typical names. A column is taken for the ones that its own name is nearest to.
_TYPICAL = {
    "times": "date,timestamp,created at,start time",
    "flags": "flag,is active,enabled,allow access",
    "references to people": "user id,author id,created by,owner id",
    "keys": "id,parent id,category id,item id",
    "counts": "count,quantity,number of item",
    "measures": "amount,price,weight,rate",
    "codes": "code,type,status",
    "names": "name,title,label",
    "texts": "description,body text,comment",
}
CONTENTS = tuple(_TYPICAL)
# What a family of types can't well hold. Text holds anything, as in files and APIs.
_UNLIKELY = {
    "time": set(CONTENTS) - {"times"},
    "flag": set(CONTENTS) - {"flags"},
    "real": {"times", "flags", "references to people", "keys", "names", "texts"},
    "integer": {"names", "texts"},
    "number": {"names", "texts"},
}
_SHARPNESS = 12  # from cosines to log-odds
_PENALTY = 5  # log-odds


def contents(names: Floats, layout: Layout, vocabulary: Vocabulary) -> Floats:
    """For each column, the roots of the chances of `CONTENTS`: a unit vector."""
    typical = [[tuple(name.split()) for name in names.split(",")] for names in _TYPICAL.values()]
    starts = np.cumsum([0, *map(len, typical[:-1])])
    alike = names @ vocabulary.encoded([name for own in typical for name in own]).T
    unlikely = np.array([[c in _UNLIKELY.get(f, ()) for c in CONTENTS] for f in FAMILIES])
    is_no_key = ~np.isin(CONTENTS, ("keys", "references to people", "codes"))
    against = unlikely[layout.families] | np.outer(layout.identifies >= 0, is_no_key)
    odds = np.exp(_SHARPNESS * np.maximum.reduceat(alike, starts, axis=1) - _PENALTY * against)
    return np.asarray(np.sqrt(odds / odds.sum(1, keepdims=True)), np.float32)

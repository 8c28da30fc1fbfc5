from .errors import RactgraphError as RactgraphError
from .options import MatchOptions as MatchOptions
from .schema import Schema as Schema
from .settings import Settings as Settings

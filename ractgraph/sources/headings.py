"""The headers that people give a data dictionary, and whether a grid is one."""

import logging
import re

from ractgraph.errors import RactgraphError
from ractgraph.sources.draft import ReadOptions
from ractgraph.sources.grid import Grid, find_columns, heading

log = logging.getLogger(__name__)

# The first alias that is present wins, and serves one field only.
_ALIASES = {
    "table": """table tablename tabname tblname physicaltablename entity entityname objectname
        relname relation model modelname tabelle tabellenname nomtable nomdelatable tabla tabela
        tabella tabel object formname filename file dataset""",
    "column": """column columnname colname physicalcolumnname field fieldname attribute
        attributename attname variable variablename variablefieldname dataelement dataelementname
        element elementname spalte spaltenname feld feldname attribut colonne nomcolonne champ
        nomduchamp columna campo coluna colonna kolom veld name""",
    "namespace": "tableschema schema schemaname tabschema namespace tableowner dataset",
    "type": """columntype fulldatatype datatype type fieldtype sqltype typename coltype dtype
        datentyp typ typededonnees tipodedato tipodedados tipo format""",
    "length": "charactermaximumlength maxlength charlength length size datalength fieldsize",
    "precision": "numericprecision dataprecision precision",
    "scale": "numericscale datascale scale",
    "position": "ordinalposition columnid position ordinal colno",
    "nullable": "isnullable nullable null nulls allownull allownulls nullability optional",
    "required": "required isrequired notnull mandatory pflichtfeld obligatoire",
    "default": "columndefault default defaultvalue datadefault",
    "unique": "unique isunique",
    "primary_key": """primarykey isprimarykey pk ispk primary primarschlussel cleprimaire pkposition
        pkorder pkordinal primarykeyposition primarykeyorder""",
    "key_position": "keyposition keyorder keyordinal keyseq keysequence",
    "key_name": "constraintname keyname indexname",
    "key": "columnkey key keys keytype pkfk constrainttype constraint constraints schlussel cle",
    "references": """references reference refersto fkreference fkreferences foreignkeyreference
        foreignkeyto fkto foreignkey fk fremdschlussel cleetrangere""",
    "ref_namespace": "referencedtableschema referencedschema refschema foreigntableschema",
    "ref_table": """referencedtablename referencedtable referencestable referencetable reftable
        fktable fktablename foreigntable foreigntablename foreignkeytable parenttable""",
    "ref_column": """referencedcolumnname referencedcolumn referencescolumn referencecolumn
        refcolumn fkcolumn fkcolumnname fkfieldname foreigncolumn foreigncolumnname
        foreignkeycolumn parentcolumn""",
    "description": """description columndescription fielddescription attributedescription
        columncomment columncomments comment comments definition businessdefinition desc remarks
        meaning fieldlabel label notes note beschreibung kommentar commentaire descripcion
        descricao descrizione omschrijving""",
    "table_description": """tabledescription tablecomment tablecomments tabledefinition tabledesc
        entitydescription tabellenbeschreibung""",
    "samples": """samples sample samplevalues samplevalue sampledata examples example examplevalues
        examplevalue values beispiel beispiele exemple ejemplo""",
}
_FIELDS = {field: aliases.split() for field, aliases in _ALIASES.items()}
_KNOWN = {alias for aliases in _FIELDS.values() for alias in aliases}
# A house prefix, as in src_table_name.
_PREFIXED = re.compile(r"(?!fk|ref|for|par)\w+?(tablename|columnname|fieldname|datatype)")
_REMARK = re.compile(r"\(.*\)|\[.*\]")  # as in "Nullable (Y/N)"
_TYPE = re.compile(
    r"(?i)n?(?:var)?char|(?:u|big|small|tiny|medium)?int(?:eger)?(?![a-z])|num|dec|float|double"
    r"|real\b|date|time|bool|bit\b|(?:n|long|medium)?text\b|str(?:ing)?\b|uuid|json|[bc]lob|money"
    r"|enum|(?:big)?serial|(?:var)?binary|long\b"
)


def find_fields(header: list[str]) -> dict[str, int]:
    names = [heading(_REMARK.sub("", cell)) for cell in header]
    for i, name in enumerate(names):
        if header[i] == "OWNER" and "TABLE_NAME" in header:  # Oracle's; elsewhere it is a person
            names[i] = "tableowner"
        if name not in _KNOWN and (prefixed := _PREFIXED.fullmatch(name)):
            names[i] = prefixed[1] if prefixed[1] not in names else name
    return find_columns(names, _FIELDS)


def is_dictionary_header(row: list[str]) -> bool:
    if sum(heading(cell) in _KNOWN for cell in row if len(cell) < 40) < 2:
        return False
    fields = find_fields(row)
    return "column" in fields and bool(fields.keys() & {"table", "type", "description"})


def is_dictionary(grid: Grid, options: ReadOptions) -> bool:
    """Whether each row describes a column. Says so where the grid could be either."""
    fields = find_fields(grid.header)
    if options.read_as:
        return options.read_as == "dictionary"
    if "column" not in fields:
        if {"table", "type"} <= fields.keys() and _has_types(grid, fields):
            raise no_column_heading(grid)
        return False
    named = heading(grid.header[fields["column"]]) != "name"
    familiar = 2 * len(fields) > sum(map(bool, grid.header))
    typed = _has_types(grid, fields)
    if "table" in fields and named and (typed or len(fields) > 4):
        return True
    verdict = typed if "type" in fields and "table" not in fields else named and familiar
    verdict = (verdict or (typed and familiar)) and len(fields) > 1
    if verdict:
        log.info("Read %s as a data dictionary. For rows of data: --read-as data.", grid.where())
    elif len(fields) > 1 and (named or (familiar and "type" in fields)):
        log.info("Read %s as data. If it lists columns: --read-as dictionary.", grid.where())
    return verdict


def no_column_heading(grid: Grid) -> RactgraphError:
    return RactgraphError(
        f"{grid.where(grid.header_row)} has no heading for the columns' names. "
        "Call one `column`, or pass --read-as data if the file holds rows of data."
    )


def _has_types(grid: Grid, fields: dict[str, int]) -> bool:
    types = [row[fields["type"]] for row in grid.preview] if "type" in fields else []
    return 2 * sum(bool(_TYPE.match(cell)) for cell in types) > sum(map(bool, types))

"""Write the library queries that share parts, from cypher/templates into cypher/library.

    python -m scripts.build_library

Cypher has no includes, and each file in the library must run as it stands in Browser and
cypher-shell. So the shared parts are written once, in shared.jinja, and the results are committed.
"""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

CYPHER = Path(__file__).parents[1] / "cypher"


def built() -> dict[Path, str]:
    environment = Environment(
        loader=FileSystemLoader(CYPHER / "templates"), undefined=StrictUndefined, trim_blocks=True
    )
    shared = vars(environment.get_template("shared.jinja").module)
    files = {}
    for name in environment.list_templates(filter_func=lambda name: ".cypher" in name):
        header, _, body = environment.get_template(name).render(shared).partition("\n\n")
        notice = f"// Built from cypher/templates/{name}; change it there."
        files[CYPHER / "library" / Path(name).stem] = f"{header}\n\n{notice}\n{body}\n"
    return files


if __name__ == "__main__":
    for file, text in built().items():
        file.write_text(text, encoding="utf-8")

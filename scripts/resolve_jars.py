"""List the jars of Neo4j and Browser, with their SHA-256 sums, in ractgraph/server/jars.txt.

Needs Maven. Run it after changing a version below; arguments are passed on to `mvn`.
"""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

NEO4J = "5.26.30"
BROWSER = "5.24.0"
LISTING = Path(__file__).parents[1] / "ractgraph" / "server" / "jars.txt"

POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>ractgraph</groupId><artifactId>server</artifactId><version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{NEO4J}</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId>
      <version>{BROWSER}</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
  </dependencies>
</project>"""


def describe(jar: Path, repository: Path) -> str:
    *group, artifact, version, _ = jar.relative_to(repository).parts
    classifier = jar.stem.removeprefix(f"{artifact}-{version}").removeprefix("-")
    coordinate = ":".join(filter(None, [".".join(group), artifact, version, classifier]))
    return f"{coordinate} {hashlib.sha256(jar.read_bytes()).hexdigest()}\n"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM, encoding="utf-8")
        repository = Path(folder, "jars")
        command = [
            *("mvn", "--batch-mode", "--quiet", "--strict-checksums", *sys.argv[1:]),
            "dependency:copy-dependencies",
            "-DincludeScope=runtime",
            "-Dmdep.useRepositoryLayout=true",
            f"-DoutputDirectory={repository}",
        ]
        subprocess.run(command, cwd=folder, check=True)
        lines = sorted(describe(jar, repository) for jar in repository.rglob("*.jar"))
    LISTING.write_text("".join(lines), encoding="utf-8")
    print(f"{len(lines)} jars listed in {LISTING}")


if __name__ == "__main__":
    main()

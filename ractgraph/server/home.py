"""The local server's files."""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from ractgraph.server.endpoint import Endpoint
from ractgraph.settings import Settings

LOOPBACK = "127.0.0.1"
DATABASE = "neo4j"


class Ports(NamedTuple):
    bolt: int
    http: int


@dataclass
class Home:
    """The folder `neo4j` in RACTGRAPH_HOME."""

    settings: Settings
    is_scratch: bool = False  # its server lives only as long as a backup takes

    def __post_init__(self) -> None:
        # Resolved, so that every spelling of the path names the same process.
        self.root = self.settings.home.resolve() / "neo4j"
        self.data = self.root / "data"
        self.replaced_data = self.root / "data.replaced"
        self.backups = self.root / "backups"
        self.copying = self.root / "copying"
        self.log = self.root / "logs" / "console.log"
        self.fault_log = self.root / "logs" / "faults.log"
        self.password_file = self.root / "password"
        self.ports_file = self.root / "ports.json"
        self.ready_file = self.root / "ready"
        self.running_lock = self.root / "running.lock"
        self.control_lock = self.root / "control.lock"
        self.archive_lock = self.root / "archive.lock"
        self.class_list = self.root / "classes.txt"

    def create(self) -> None:
        outer = self.root.parent
        outer.mkdir(parents=True, exist_ok=True)
        # A folder that holds other things, such as /tmp, is not ours to close.
        ours = outer == user_data_path("ractgraph").resolve() or not any(outer.iterdir())
        if ours and (os.name == "nt" or outer.stat().st_uid == os.geteuid()):
            outer.chmod(0o700)
        self.root.mkdir(mode=0o700, exist_ok=True)
        self.root.chmod(0o700)
        for name in ("backups", "conf", "logs", "web"):
            (self.root / name).mkdir(exist_ok=True)

    def scratch_homes(self) -> tuple["Home", "Home"]:
        """Where a backup opens the graph's files, and where it builds their clean copy."""
        source, target = (
            Home(self.settings.model_copy(update={"home": self.copying / name}), is_scratch=True)
            for name in ("source", "target")
        )
        return source, target

    def has_graph(self) -> bool:
        return (self.data / "databases" / DATABASE).is_dir()

    def damaged_logs(self) -> set[Path]:
        """The unreadable ends of transaction logs that recoveries have set aside."""
        return set(self.data.glob("*/*/corrupted-*/*.zip"))

    def replace_data(self, folder: Path) -> None:
        if self.data.exists():
            self.data.rename(self.replaced_data)
        folder.rename(self.data)
        self.settle_data()

    def settle_data(self) -> None:
        """Leave the old data or the new, wherever `replace_data` was cut short."""
        if self.replaced_data.exists():
            if self.data.exists():
                shutil.rmtree(self.replaced_data)
            else:
                self.replaced_data.rename(self.data)

    def ports(self) -> Ports | None:
        try:
            kept = json.loads(self.ports_file.read_bytes())
            return Ports(int(kept["bolt"]), int(kept["http"]))
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def password(self) -> str:
        try:
            return self.password_file.read_text(encoding="utf-8", errors="replace").strip()
        except FileNotFoundError:
            return ""

    def endpoint(self) -> Endpoint | None:
        """Where the server answers while it runs; None before its first start."""
        ports, password = self.ports(), self.password()
        if not ports or not password:
            return None
        return Endpoint(
            uri=f"bolt://{LOOPBACK}:{ports.bolt}",
            username="neo4j",
            password=password,
            database=DATABASE,
            browser_url=f"http://{LOOPBACK}:{ports.http}/browser/",
        )


def write_private(path: Path, text: str) -> None:
    """Owner-only, and whole or not at all."""
    partial = path.with_name(f"{path.name}.partial")
    partial.touch(mode=0o600)
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)

"""Where ractgraph keeps its files and which Neo4j it uses."""

from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path, user_data_path
from pydantic import AliasChoices, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)

from ractgraph.errors import RactgraphError, invalid
from ractgraph.model.options import MatchOptions


def _named(name: str) -> AliasChoices:
    """Neo4j's variables go by their usual names, without our prefix."""
    return AliasChoices(name, name.upper())


class Settings(BaseSettings):
    """Read from arguments, then the environment, then `ractgraph.toml` in the working folder."""

    model_config = SettingsConfigDict(
        env_prefix="RACTGRAPH_",
        env_nested_delimiter="__",
        toml_file="ractgraph.toml",
        env_ignore_empty=True,
        extra="ignore",
    )

    home: Path = Field(default_factory=lambda: user_data_path("ractgraph"))
    cache: Path = Field(default_factory=lambda: user_cache_path("ractgraph"))
    match: MatchOptions = MatchOptions()
    user: str | None = None
    scheduler: str | None = None
    maven_mirror: str | None = None
    neo4j_heap: str | None = None
    neo4j_uri: str | None = Field(default=None, validation_alias=_named("neo4j_uri"))
    neo4j_username: str = Field(default="neo4j", validation_alias=_named("neo4j_username"))
    neo4j_password: SecretStr = Field(
        default=SecretStr(""), validation_alias=_named("neo4j_password")
    )
    neo4j_database: str = Field(default="neo4j", validation_alias=_named("neo4j_database"))
    neo4j_browser_url: str | None = Field(
        default=None, validation_alias=_named("neo4j_browser_url")
    )

    if not TYPE_CHECKING:  # which would hide the fields from type checkers

        def __init__(self, **values):
            try:
                super().__init__(**values)
            except ValidationError as error:
                raise invalid(error) from None
            except ValueError as error:
                raise RactgraphError(
                    f"ractgraph.toml or a variable is unreadable: {error}"
                ) from None

    @field_validator("home", "cache")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls)

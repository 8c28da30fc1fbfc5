"""Where ractgraph keeps its files and which Neo4j it uses."""

from pathlib import Path

from platformdirs import user_cache_path, user_data_path
from pydantic import AliasChoices, Field, SecretStr, field_validator
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)


def _named(name: str) -> AliasChoices:
    """Neo4j's variables go by their usual names, without our prefix."""
    return AliasChoices(name, name.upper())


class Settings(BaseSettings):
    """Read from arguments, then the environment, then `ractgraph.toml` in the working folder."""

    model_config = SettingsConfigDict(
        env_prefix="RACTGRAPH_", toml_file="ractgraph.toml", env_ignore_empty=True, extra="ignore"
    )

    home: Path = Field(default_factory=lambda: user_data_path("ractgraph"))
    cache: Path = Field(default_factory=lambda: user_cache_path("ractgraph"))
    user: str | None = None
    maven_mirror: str | None = None
    neo4j_heap: str | None = None
    neo4j_uri: str | None = Field(None, validation_alias=_named("neo4j_uri"))
    neo4j_username: str = Field("neo4j", validation_alias=_named("neo4j_username"))
    neo4j_password: SecretStr = Field(SecretStr(""), validation_alias=_named("neo4j_password"))
    neo4j_database: str = Field("neo4j", validation_alias=_named("neo4j_database"))
    neo4j_browser_url: str | None = Field(None, validation_alias=_named("neo4j_browser_url"))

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

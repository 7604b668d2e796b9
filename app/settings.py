"""The server's settings. Each is read from the environment variable HALFWISE_<NAME>."""

from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from halfwise.app.encoding.sentence_model import default_text_model


class ServerSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="HALFWISE_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("halfwise", appauthor=False))
    database_url: SecretStr | None = None
    token: SecretStr | None = None
    text_model: str | None = None
    max_upload_mb: int = Field(4096, ge=1)
    log_level: Literal["debug", "info", "warning", "error"] = "warning"

    def sentence_model(self) -> str | None:
        """None for tf-idf."""
        return None if self.text_model == "tfidf" else self.text_model or default_text_model()

    def database(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{self.data_dir.resolve() / 'halfwise.db'}"

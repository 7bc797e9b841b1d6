"""The service's settings, from the environment or from a `.env` file in the current folder."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from config.errors import ConfigError


def _names(value: Any) -> Any:
    return value.lower().replace(",", " ").replace("@", " ").split() if isinstance(value, str) else value


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="CRASHBOT_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        str_strip_whitespace=True,
    )

    app_id: PositiveInt | None = Field(None, validation_alias="GITHUB_APP_ID")
    private_key: SecretStr | None = Field(None, validation_alias="GITHUB_PRIVATE_KEY")
    private_key_file: Path | None = Field(None, validation_alias="GITHUB_PRIVATE_KEY_FILE")
    webhook_secret: SecretStr | None = Field(None, validation_alias="GITHUB_WEBHOOK_SECRET")
    token: SecretStr | None = Field(None, validation_alias="GITHUB_TOKEN")
    api_url: str = Field("https://api.github.com", validation_alias="GITHUB_API_URL", pattern=r"^https?://\S+$")
    redis_url: SecretStr | None = Field(None, validation_alias="REDIS_URL")
    port: int = Field(8000, validation_alias="PORT", ge=1, le=65535)

    bind: str = "0.0.0.0"
    owners: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_names)] = ()
    metrics_token: SecretStr | None = None
    sandbox: Literal["bubblewrap", "docker", "podman"] | None = None
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)] = "INFO"

    quick_workers: PositiveInt = 2
    run_workers: PositiveInt = 2
    build_workers: PositiveInt = 1
    min_free_mb: int = Field(500, ge=0)

    runs_per_person_hour: PositiveInt = 20
    runs_per_repository_hour: PositiveInt = 120
    author_repros_per_day: int = Field(5, ge=0)
    writes_per_hour: PositiveInt = 480
    attempts: PositiveInt = 3

    first_answer_seconds: float = Field(120, ge=0)
    progress_seconds: PositiveFloat = 60
    heartbeat_seconds: PositiveFloat = 10
    sweep_seconds: PositiveFloat = 2
    retry_seconds: PositiveFloat = 5
    catch_up_seconds: PositiveFloat = 60
    recheck_seconds: PositiveFloat = 24 * 3600
    remember_seconds: PositiveFloat = 600
    visibility_seconds: PositiveInt = 3600

    @property
    def discover_seconds(self) -> float:
        """Installations announce themselves; listing them only mends what was missed."""
        return self.catch_up_seconds * 30

    def admits(self, owner: str) -> bool:
        return not self.owners or owner.lower() in self.owners

    def require_app(self) -> tuple[int, str]:
        """The App's id and its private key as PEM."""
        if self.app_id is None:
            raise ConfigError("GITHUB_APP_ID is not set")
        if self.private_key:
            # Hosting dashboards often keep a key on one line, with `\n` for its line ends.
            return self.app_id, self.private_key.get_secret_value().replace("\\n", "\n")
        if self.private_key_file is None:
            raise ConfigError("neither GITHUB_PRIVATE_KEY nor GITHUB_PRIVATE_KEY_FILE is set")
        try:
            return self.app_id, self.private_key_file.expanduser().read_text("utf-8-sig", "replace")
        except OSError as error:
            raise ConfigError(f"GITHUB_PRIVATE_KEY_FILE: {self.private_key_file}: {error.strerror}") from None

    def require_webhook_secret(self) -> str:
        if not self.webhook_secret:
            raise ConfigError("GITHUB_WEBHOOK_SECRET is not set")
        return self.webhook_secret.get_secret_value()

    def require_redis_url(self) -> str:
        url = self.redis_url.get_secret_value() if self.redis_url else ""
        if not url.startswith(("redis://", "rediss://", "unix://")):
            raise ConfigError("REDIS_URL must be set, and start with redis://, rediss:// or unix://")
        return url


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        # The values stay out of the message: some are secrets.
        problems = (f"{_variable(str(problem['loc'][0]))}: {problem['msg']}" for problem in error.errors())
        raise ConfigError("; ".join(problems)) from None
    except UnicodeDecodeError:
        raise ConfigError(".env: not text in UTF-8") from None
    except OSError as error:  # `crashbot setup` leaves it readable by one user
        raise ConfigError(f".env: {error.strerror}") from None


def _variable(name: str) -> str:
    return f"CRASHBOT_{name.upper()}" if name in Settings.model_fields else name

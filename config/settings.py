"""The service's settings, from the environment or from a `.env` file in the current folder."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from config.errors import ConfigError

CATCH_UPS_PER_DISCOVERY = 30


def _names(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return value.lower().replace(",", " ").replace("@", " ").split()


class Settings(BaseSettings):
    """All that an operator can set. docs/operating.md explains each."""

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
    client_id: str | None = Field(None, validation_alias="GITHUB_CLIENT_ID")
    client_secret: SecretStr | None = Field(None, validation_alias="GITHUB_CLIENT_SECRET")
    token: SecretStr | None = Field(None, validation_alias="GITHUB_TOKEN")
    api_url: str = Field("https://api.github.com", validation_alias="GITHUB_API_URL", pattern=r"^https?://\S+$")
    redis_url: SecretStr | None = Field(None, validation_alias="REDIS_URL")
    port: int = Field(8000, validation_alias="PORT", ge=1, le=65535)

    bind: str = "0.0.0.0"
    owners: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_names)] = ()
    metrics_token: SecretStr | None = None
    dashboard_url: str | None = Field(None, pattern=r"^https?://[^\s/?#()<>]+/?$")  # the receiver's public address
    operator_token: SecretStr | None = Field(None, min_length=16)
    sandbox: Literal["bubblewrap", "docker", "podman"] | None = None
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(str.upper)] = "INFO"

    quick_workers: PositiveInt = 2
    run_workers: PositiveInt = 2
    build_workers: PositiveInt = 1
    min_free_mb: int = Field(500, ge=0)
    max_memory_mb: PositiveInt | None = None  # ceilings on the limits that a config may ask for
    max_disk_mb: PositiveInt | None = None

    runs_per_person_hour: PositiveInt = 20
    runs_per_repository_hour: PositiveInt = 120
    author_repros_per_day: int = Field(5, ge=0)
    writes_per_hour: PositiveInt = 480
    attempts: PositiveInt = 3

    first_answer_seconds: float = Field(120, ge=0)
    progress_seconds: PositiveFloat = 60
    turn_seconds: PositiveFloat = 10
    heartbeat_seconds: PositiveFloat = 10
    sweep_seconds: PositiveFloat = 2
    retry_seconds: PositiveFloat = 5
    catch_up_seconds: PositiveFloat = 60
    recheck_seconds: PositiveFloat = 24 * 3600
    remember_seconds: PositiveFloat = 600
    visibility_seconds: PositiveInt = 3600

    @property
    def discover_seconds(self) -> float:
        """Return how often the installations are listed. That only mends what their webhooks missed."""
        return self.catch_up_seconds * CATCH_UPS_PER_DISCOVERY

    @property
    def names_an_app(self) -> bool:
        """Tell whether any of an App's settings is given."""
        return any((self.app_id, self.private_key, self.private_key_file, self.webhook_secret))

    def page_url(self, repository: int, number: int) -> str | None:
        """Return the address of an issue's page, if the dashboard is on."""
        if not self.dashboard_url:
            return None
        return f"{self.dashboard_url.rstrip('/')}/dashboard/{repository}/{number}"

    def admits(self, owner: str) -> bool:
        """Tell whether that account may use the App."""
        return not self.owners or owner.lower() in self.owners

    def require_app(self) -> tuple[int, str]:
        """Return the App's id and its private key as PEM, or say which is missing."""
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
        """Return the webhook secret, or say that it is missing."""
        if not self.webhook_secret:
            raise ConfigError("GITHUB_WEBHOOK_SECRET is not set")
        return self.webhook_secret.get_secret_value()

    def require_redis_url(self) -> str:
        """Return Redis's URL, or say what is wrong with it."""
        url = self.redis_url.get_secret_value() if self.redis_url else ""
        if not url.startswith(("redis://", "rediss://", "unix://")):
            raise ConfigError("REDIS_URL must be set, and start with redis://, rediss:// or unix://")
        return url


def load_settings() -> Settings:
    """Read the settings, and name each variable that is wrong."""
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
    if name in Settings.model_fields:
        return f"CRASHBOT_{name.upper()}"
    return name

"""Settings, from the environment and `.env`."""

import os
import re
import zlib
from difflib import get_close_matches
from io import StringIO
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from dotenv.parser import parse_stream
from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    IPvAnyNetwork,
    PrivateAttr,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from app.common.proxies import Proxies, export_proxies
from app.common.text import file_text
from app.errors import BadInput, BadSettings

PREFIX = "SAMEFRAME_"
SHORTEST_TOKEN = 16
_AWS_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
_AWS_CREDENTIALS = (*_AWS_KEYS, "AWS_SESSION_TOKEN")
_QUOTES = "\"'“”‘’"

Mode = Literal["live", "demo"]
SourceName = Literal["commons", "google", "serper", "brave", "searxng"]
PlannerName = Literal["gemini", "llama", "openai", "heuristic"]

# What each optional service needs, in the order of preference when the operator names none.
_SOURCE_NEEDS: dict[SourceName, tuple[str, ...]] = {
    "commons": (),
    "serper": ("serper_api_key",),
    "brave": ("brave_api_key",),
    "searxng": ("searxng_url",),
    "google": ("google_api_key", "google_engine_id"),
}
_PLANNER_NEEDS: dict[PlannerName, tuple[str, ...]] = {
    "gemini": ("gemini_api_key",),
    "llama": ("cloudflare_account_id", "cloudflare_api_token"),
    "openai": ("openai_model",),
    "heuristic": (),
}
_OPENAI_PRICES = ("openai_usd_per_million_in", "openai_usd_per_million_out")


def _items(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _base_url(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise ValueError("must be an http:// or https:// address with no query")
    return value.rstrip("/")


def _plain_path(value: str) -> str:
    if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", urlsplit(value).path, re.ASCII):
        raise ValueError("may have a path, but only of ASCII letters, digits, dots, hyphens and underscores")
    return value


def _origin(value: str) -> str:
    """As a browser writes it in the `Origin` header."""
    found = re.fullmatch(r"(https?)://([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?/?", value.lower())
    if not found:
        raise ValueError("must list each origin in full, like https://app.example, with no path and no *")
    scheme, host, port = found.groups("")
    return f"{scheme}://{host}{'' if (scheme, port) in (('http', ':80'), ('https', ':443')) else port}"


def _host_and_port(value: str) -> str:
    if not re.fullmatch(r"[^/]+:\d{1,5}", value):
        raise ValueError("must list each host with its port, like 127.0.0.1:9000")
    return value


def _key(value: SecretStr) -> SecretStr:
    # An HTTP library that refuses a header quotes it in the error.
    if not re.fullmatch(r"[!-~]+", value.get_secret_value()):
        raise ValueError("holds a space or a character that no key has; copy it again")
    return value


def _token(value: SecretStr) -> SecretStr:
    if len(value) < SHORTEST_TOKEN:
        raise ValueError(f"needs at least {SHORTEST_TOKEN} characters; `openssl rand -hex 24` makes one")
    return value


def _webhook_secret(value: SecretStr) -> SecretStr:
    if not re.fullmatch(
        r"whsec_(?:[A-Za-z0-9+/]{4}){5,}(?:[A-Za-z0-9+/]{2,3}={0,2})?", value.get_secret_value()
    ):
        raise ValueError("must be whsec_ and then a key in Base64; `openssl rand -base64 32` makes one")
    return value


def _database_url(value: SecretStr) -> SecretStr:
    if not value.get_secret_value().startswith(("sqlite:///", "postgresql://", "postgres://")):
        raise ValueError("must start with sqlite:/// or postgresql://")
    return value


Listed = BeforeValidator(_items)
AnyCase = BeforeValidator(_lower)
BaseUrl = Annotated[str, AfterValidator(_base_url)]
HostAndPort = Annotated[str, AfterValidator(_host_and_port)]
Key = Annotated[SecretStr, AfterValidator(_key)]
Token = Annotated[Key, AfterValidator(_token)]


class Settings(BaseSettings):
    """Each field is `SAMEFRAME_` and its name in capitals. `.env.example` says what they mean."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, frozen=True, hide_input_in_errors=True, allow_inf_nan=False
    )

    mode: Annotated[Mode, AnyCase] = "demo"
    data_dir: Annotated[Path, AfterValidator(Path.expanduser)] = user_data_path("sameframe", appauthor=False)
    database_url: Annotated[SecretStr, AfterValidator(_database_url)] | None = None
    demo_delay: float = Field(default=1, ge=0, le=100)

    image_sources: Annotated[tuple[Annotated[SourceName, AnyCase], ...], NoDecode, Listed] = ()
    google_api_key: Key | None = None
    google_engine_id: str | None = None
    serper_api_key: Key | None = None
    brave_api_key: Key | None = None
    searxng_engines: str | None = None
    contact: Annotated[str, Field(pattern=r"^[ -~]+$", max_length=200)] | None = None

    planner: Annotated[PlannerName, AnyCase] | None = None
    gemini_api_key: Key | None = None
    gemini_model: str | None = None
    cloudflare_account_id: str | None = None
    cloudflare_api_token: Key | None = None
    openai_url: BaseUrl | None = None
    openai_api_key: Key | None = None
    openai_model: str | None = None
    openai_vision: bool | None = None
    openai_usd_per_million_in: float | None = Field(default=None, ge=0)
    openai_usd_per_million_out: float | None = Field(default=None, ge=0)
    openai_timeout_seconds: float | None = Field(default=None, gt=0, le=3600)
    model_calls_per_day: int | None = Field(default=None, ge=0)

    google_url: BaseUrl | None = None
    serper_url: BaseUrl | None = None
    brave_url: BaseUrl | None = None
    searxng_url: BaseUrl | None = None
    commons_url: BaseUrl | None = None
    wikidata_url: BaseUrl | None = None
    gemini_url: BaseUrl | None = None
    cloudflare_url: BaseUrl | None = None
    trusted_image_hosts: Annotated[tuple[HostAndPort, ...], NoDecode, Listed] = ()

    screen_cutouts: bool = True

    rekognition_per_second: float = Field(default=5, gt=0)
    wikimedia_per_minute: int | None = Field(default=None, ge=1)

    daily_spend_usd: float = Field(default=5, ge=0)
    visitor_share: float = Field(default=0.2, gt=0, le=1)
    searches_per_hour: int = Field(default=60, ge=1)
    lookups_per_minute: int = Field(default=120, ge=1)
    max_search_calls: int = Field(default=60, ge=0)
    max_rekognition_calls: int = Field(default=300, ge=0)
    max_llm_calls: int = Field(default=30, ge=0)
    max_free_calls: int = Field(default=480, ge=0)
    concurrent_jobs: int = Field(default=16, ge=1)
    max_queue: int = Field(default=200, ge=1)
    max_streams: int = Field(default=2000, ge=1)
    streams_per_client: int = Field(default=50, ge=1)

    keep_unsuccessful_days: float = Field(default=30, ge=0)
    keep_events_days: float = Field(default=7, ge=0)
    keep_pictures_mb: float = Field(default=1000, ge=0, le=1e9)

    operator_token: Token | None = None
    tokens: Annotated[tuple[Token, ...], NoDecode, Listed] = ()
    public: bool = False
    public_url: Annotated[BaseUrl, AfterValidator(_plain_path)] | None = None
    allowed_hosts: Annotated[
        tuple[Annotated[str, AnyCase, Field(pattern=r"^[a-z0-9._-]+$")], ...], NoDecode, Listed
    ] = ()
    cors_origins: Annotated[tuple[Annotated[str, AfterValidator(_origin)], ...], NoDecode, Listed] = ()
    trusted_proxies: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, Listed] = ()
    webhook_secret: Annotated[SecretStr, AfterValidator(_webhook_secret)] | None = None
    callback_hosts: Annotated[tuple[HostAndPort, ...], NoDecode, Listed] = ()

    log_level: Annotated[Literal["debug", "info", "warning", "error"], AnyCase] = "info"
    log_format: Annotated[Literal["json", "text"], AnyCase] | None = None

    _mode_reason: str = PrivateAttr(default="it was asked for")
    _env_path: Path | None = PrivateAttr(default=None)
    _warnings: tuple[str, ...] = PrivateAttr(default=())

    @model_validator(mode="after")
    def _nothing_is_half_set(self) -> Self:
        for needs in (*_SOURCE_NEEDS.values(), *_PLANNER_NEEDS.values(), _OPENAI_PRICES):
            if (missing := self._missing(needs)) and len(missing) < len(needs):
                given = next(name for name in needs if name not in missing)
                raise ValueError(_half_set(_variable(given), _variable(missing[0])))
        for source in self.image_sources:
            self._require("image_sources", source, _SOURCE_NEEDS[source])
        if self.planner:
            self._require("planner", self.planner, _PLANNER_NEEDS[self.planner])
        return self

    @model_validator(mode="after")
    def _openai_has_a_model_and_a_server(self) -> Self:
        given = [name for name, value in self if name.startswith("openai_") and value is not None]
        if given and not self.openai_model:
            raise ValueError(_half_set(_variable(given[0]), _variable("openai_model")))
        if given and not (self.openai_url or self.openai_api_key):
            raise ValueError(
                f"{PREFIX}OPENAI_MODEL needs {PREFIX}OPENAI_URL, or {PREFIX}OPENAI_API_KEY for OpenAI itself."
            )
        return self

    def _require(self, setting: str, choice: str, needs: tuple[str, ...]) -> None:
        if missing := self._missing(needs):
            names = " and ".join(map(_variable, missing))
            raise ValueError(f"{_variable(setting)} names {choice}, which needs {names}.")

    def _missing(self, names: tuple[str, ...]) -> list[str]:
        return [name for name in names if getattr(self, name) is None]

    @property
    def demo(self) -> bool:
        return self.mode == "demo"

    @property
    def demo_pays_for_files(self) -> bool:
        """Whether it is a demo only for want of AWS keys, and has a model to read the user's own files."""
        asked_for = "mode" in self.model_fields_set
        return not asked_for and bool(self.gemini_api_key or self.openai_model or self.cloudflare_api_token)

    @property
    def mode_reason(self) -> str:
        """Completes "Demo mode, because ..." or "Live mode, because ..."."""
        return self._mode_reason

    @property
    def env_file(self) -> Path | None:
        """Where `.env` was looked for, whether or not it was there."""
        return self._env_path

    @property
    def warnings(self) -> tuple[str, ...]:
        """About names that look like settings and are not, and proxies that cannot be used."""
        return self._warnings

    @property
    def sources(self) -> tuple[SourceName, ...]:
        """The image sources in use, in order."""
        with_keys = (name for name, needs in _SOURCE_NEEDS.items() if not self._missing(needs))
        return tuple(dict.fromkeys(self.image_sources or with_keys))

    @property
    def planner_in_use(self) -> PlannerName:
        return self.planner or next(n for n, needs in _PLANNER_NEEDS.items() if not self._missing(needs))

    @property
    def least_planner_seconds(self) -> float:
        """How long the operator is ready to wait for the planner's model, if it is a slow one."""
        return (self.planner_in_use == "openai" and self.openai_timeout_seconds) or 0

    @property
    def wikimedia_rate_limit(self) -> int:
        """Calls a minute. Wikimedia allows more to those who say how to reach them."""
        return self.wikimedia_per_minute or (200 if self.contact else 10)

    @property
    def folder(self) -> Path:
        """Where this mode keeps its files."""
        return self.data_dir / self.mode

    @property
    def server_file(self) -> Path:
        """Where a running server leaves its address, for commands that cannot share its SQLite file."""
        return self.folder / f"server-{zlib.crc32(os.fsencode(self.database)):08x}.json"

    @property
    def database(self) -> str:
        """The database's URL, which may hold a password."""
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{self.folder.absolute() / 'sameframe.db'}"

    @property
    def root_path(self) -> str:
        """The path that visitors find the site under, such as `/tools/sameframe`, or empty."""
        return urlsplit(self.public_url or "").path

    @property
    def guarded(self) -> bool:
        """Whether the operator has said who may come in. If not, whoever connects is the operator."""
        return bool(self.public or self.operator_token or self.tokens)

    @property
    def secrets(self) -> frozenset[str]:
        """Every value that must never be shown."""
        keys = [value for _, value in self if isinstance(value, SecretStr)]
        passwords = re.findall(r"://[^:/]*:(.+)@", self.database)
        aws = (os.environ.get(name, "") for name in _AWS_CREDENTIALS)
        held = {key.get_secret_value() for key in (*keys, *self.tokens) if key is not self.database_url}
        return frozenset({*held, *passwords, *aws} - {""})


def load_settings(env_file: Path = Path(".env")) -> Settings:
    """Read the environment over `env_file`, and put the file's AWS and proxy variables in the environment.

    Raises BadSettings, which names the setting and never its value.
    """
    in_file = _read_env_file(env_file)
    in_environment = _read_environment()
    given = in_file | in_environment
    for name, value in given.items():
        # `docker run --env-file` leaves them on a value, and so does dotenv if an editor has curled them.
        if name.startswith((PREFIX, "AWS_")) and value[0] in _QUOTES and value[-1] in _QUOTES:
            raise BadSettings(f"{name} has quotation marks as part of its value. Take them away.")
    _check_aws_keys(in_file, f" in {env_file}")
    if _AWS_KEYS[0] not in in_file:
        _check_aws_keys(in_environment, "")

    fields: dict[str, Any] = {f: given[_variable(f)] for f in Settings.model_fields if _variable(f) in given}
    if "mode" in fields:
        reason = f"{PREFIX}MODE says so"
    elif _AWS_KEYS[0] in in_file:
        fields["mode"], reason = "live", f"{env_file} holds AWS keys"
    elif _AWS_KEYS[0] in in_environment:
        reason = f"the AWS keys are in the environment, not in {env_file} (set {PREFIX}MODE=live to use them)"
    else:
        reason = f"there are no AWS keys in {env_file}"

    try:
        settings = Settings(**fields)
    except ValidationError as error:
        raise BadSettings("\n".join(map(_describe, error.errors()))) from None
    settings._mode_reason = reason
    settings._env_path = env_file.absolute()
    _export_aws(in_file)
    export_proxies(in_file)
    strays = filter(None, (_stray(name, name in in_file) for name in sorted(given)))
    settings._warnings = (*strays, *Proxies.from_environment().warnings)
    return settings


def _read_env_file(path: Path) -> dict[str, str]:
    """The values that are not empty, by name in capitals. A missing file holds none."""
    if not path.is_file():  # `.env` is also a common name for a virtual environment
        return {}
    try:
        text = file_text(path.read_bytes(), str(path))
    except OSError as error:
        raise BadSettings(f"{path} cannot be read: {error.strerror}.") from None
    except BadInput as error:
        raise BadSettings(error.message) from None

    values = {}
    # Backslashes are hidden from the parser, since "C:\new" is a folder and not two lines.
    for line in parse_stream(StringIO(text.replace("\\", "\0"), newline=None)):
        if line.error or (line.key and line.value is None):
            source = line.original.string
            number = line.original.line + source[: len(source) - len(source.lstrip())].count("\n")
            # The line itself may hold a key, so only its number is given.
            raise BadSettings(f"Line {number} of {path} is not NAME=value. Is a quote left open?")
        if line.key:
            values[line.key.upper()] = (line.value or "").replace("\0", "\\").strip()
    return {name: value for name, value in values.items() if value}


def _read_environment() -> dict[str, str]:
    """Our variables and AWS's. Empty ones are removed, since boto3 takes an empty profile for a name."""
    ours = {name: value.strip() for name, value in os.environ.items() if name.startswith((PREFIX, "AWS_"))}
    for name in [name for name, value in ours.items() if not value]:
        del ours[name], os.environ[name]
    return ours


def _variable(field: str) -> str:
    return PREFIX + field.upper()


def _half_set(given: str, missing: str) -> str:
    return f"{given} is set but {missing} is not. Set both, or neither."


def _check_aws_keys(values: dict[str, str], where: str) -> None:
    for given, missing in (_AWS_KEYS, _AWS_KEYS[::-1]):
        if given in values and missing not in values:
            raise BadSettings(_half_set(given + where, missing))


def _export_aws(in_file: dict[str, str]) -> None:
    # Keys written down for Sameframe win, as a set, over those that a shell happens to hold for other work.
    if _AWS_KEYS[0] in in_file:
        for name in _AWS_CREDENTIALS:
            os.environ.pop(name, None)
    for name, value in in_file.items():
        if name.startswith("AWS_"):
            os.environ.setdefault(name, value)


def _describe(error: Any) -> str:
    message = str(error["msg"]).removeprefix("Value error, ")
    return f"{_variable(error['loc'][0])}: {message}." if error["loc"] else message


def _stray(name: str, in_file: bool) -> str | None:
    known = [_variable(field) for field in Settings.model_fields]
    if in_file and PREFIX + name in known:
        return f"{name} is ignored. Did you mean {PREFIX}{name}?"
    if not name.startswith(PREFIX) or name in known:
        return None
    near = get_close_matches(name, known, n=1, cutoff=0.85)
    return f"{name} is not a setting." + (f" Did you mean {near[0]}?" if near else "")

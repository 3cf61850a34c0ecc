import os
from pathlib import Path

import pytest

from app.errors import BadSettings
from app.settings import Settings, load_settings

ROOT = Path(__file__).parent.parent
SECRET = "s3cret-never-shown"
AWS = f"AWS_ACCESS_KEY_ID=AKIAEXAMPLE\nAWS_SECRET_ACCESS_KEY={SECRET}\n"


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))


def load(content):
    Path(".env").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings()


def test_a_proxy_can_be_set_in_the_file_and_an_unusable_one_gets_a_warning():
    os.environ["http_proxy"] = "http://shell.example:3128"

    settings = load(f"HTTPS_PROXY=socks4://me:{SECRET}@file.example:1080\nHTTP_PROXY=file.example:80\n")

    (warning,) = settings.warnings
    assert "HTTPS_PROXY" in warning
    assert SECRET not in warning
    assert "HTTP_PROXY" not in os.environ


def test_with_no_keys_it_is_a_demo_and_says_why():
    settings = load_settings()

    assert (settings.mode, settings.mode_reason) == ("demo", "there are no AWS keys in .env")


def test_aws_keys_in_the_file_mean_live_and_reach_boto3():
    import boto3

    settings = load(f"{AWS}AWS_REGION=eu-west-1")

    assert (settings.mode, os.environ["AWS_REGION"]) == ("live", "eu-west-1")
    assert boto3.Session().get_credentials().secret_key == SECRET


def test_aws_keys_that_a_shell_happens_to_hold_spend_nothing():
    os.environ.update(AWS_ACCESS_KEY_ID="AKIAWORK", AWS_SECRET_ACCESS_KEY="work")

    settings = load_settings()

    assert settings.demo
    assert "SAMEFRAME_MODE=live" in settings.mode_reason


def test_the_files_aws_keys_replace_the_shells_as_a_set():
    os.environ.update(AWS_ACCESS_KEY_ID="AKIAWORK", AWS_SECRET_ACCESS_KEY="work", AWS_SESSION_TOKEN="work")

    load(AWS)

    assert os.environ["AWS_ACCESS_KEY_ID"] == "AKIAEXAMPLE"
    assert "AWS_SESSION_TOKEN" not in os.environ


def test_the_environment_wins_over_the_file_unless_it_is_empty():
    os.environ.update(SAMEFRAME_MODE="Demo", SAMEFRAME_CONTACT=" ", AWS_PROFILE="")

    settings = load(f"{AWS}SAMEFRAME_MODE=live\nSAMEFRAME_CONTACT=me@example.org\nSAMEFRAME_MAX_QUEUE=")

    assert (settings.mode, settings.contact, settings.max_queue) == ("demo", "me@example.org", 200)
    assert "AWS_PROFILE" not in os.environ


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("written", ["{}", '"{}"', "'{}'", " {}  ", "{} # mine"])
def test_a_file_saved_on_windows_reads_like_a_clean_one(encoding, written):
    lines = [f"SAMEFRAME_SERPER_API_KEY={written.format('k$e{y}')}", "# café", *AWS.splitlines()]

    settings = load("\r\n".join(lines).encode(encoding))

    assert settings.serper_api_key.get_secret_value() == "k$e{y}"
    assert settings.mode == "live"


@pytest.mark.parametrize("quote", ["", '"', "'"])
def test_a_windows_folder_keeps_its_backslashes(quote):
    del os.environ["SAMEFRAME_DATA_DIR"]
    folder = "\\\\server\\new\\things\\"

    assert str(load(f"SAMEFRAME_DATA_DIR={quote}{folder}{quote}").data_dir) == folder


def test_quotes_that_docker_leaves_on_a_value_are_named():
    os.environ["SAMEFRAME_DATA_DIR"] = '"/data"'

    with pytest.raises(BadSettings, match="SAMEFRAME_DATA_DIR has quotation marks"):
        load_settings()


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("AWS_ACCESS_KEY_ID={}", "AWS_SECRET_ACCESS_KEY"),
        ("AWS_SECRET_ACCESS_KEY={}\nAWS_ACCESS_KEY_ID=", "AWS_ACCESS_KEY_ID"),
        ("SAMEFRAME_GOOGLE_API_KEY={}", "SAMEFRAME_GOOGLE_ENGINE_ID"),
        ("SAMEFRAME_CLOUDFLARE_API_TOKEN={}", "SAMEFRAME_CLOUDFLARE_ACCOUNT_ID"),
        ("SAMEFRAME_PLANNER=openai", "SAMEFRAME_OPENAI_MODEL"),
        ("SAMEFRAME_OPENAI_API_KEY={}", "SAMEFRAME_OPENAI_MODEL"),
        ("SAMEFRAME_OPENAI_MODEL=small", "SAMEFRAME_OPENAI_URL"),
        ("SAMEFRAME_OPENAI_USD_PER_MILLION_IN=1", "SAMEFRAME_OPENAI_USD_PER_MILLION_OUT"),
        ("SAMEFRAME_PLANNER=gemini", "SAMEFRAME_GEMINI_API_KEY"),
        ("SAMEFRAME_IMAGE_SOURCES=commons,brave", "SAMEFRAME_BRAVE_API_KEY"),
        ("SAMEFRAME_IMAGE_SOURCES={}", "SAMEFRAME_IMAGE_SOURCES"),
        ("SAMEFRAME_SERPER_API_KEY={} {}", "SAMEFRAME_SERPER_API_KEY"),
        ("SAMEFRAME_DATABASE_URL=mysql://me:{}@db/x", "SAMEFRAME_DATABASE_URL"),
        ("SAMEFRAME_GOOGLE_URL=google.example/?key={}", "SAMEFRAME_GOOGLE_URL"),
        ("SAMEFRAME_TOKENS={},short", "SAMEFRAME_TOKENS"),
        ("SAMEFRAME_TRUSTED_PROXIES={}", "SAMEFRAME_TRUSTED_PROXIES"),
        ("SAMEFRAME_DAILY_SPEND_USD=inf", "SAMEFRAME_DAILY_SPEND_USD"),
        ('\n\nSAMEFRAME_SERPER_API_KEY="{}', "Line 3"),
        ("{}", "Line 1"),
        ("AWS_REGION=“{}”", "AWS_REGION has quotation marks"),
        ("A=\0{}", "not text"),
    ],
)
def test_a_wrong_or_half_set_value_stops_the_start_and_is_not_echoed(line, named):
    with pytest.raises(BadSettings, match=named) as caught:
        load(line.replace("{}", SECRET))

    assert SECRET not in caught.value.message


def test_sources_planner_and_pace_follow_from_the_keys():
    bare = load_settings()
    keyed = load("SAMEFRAME_BRAVE_API_KEY=b\nSAMEFRAME_GEMINI_API_KEY=g\nSAMEFRAME_CONTACT=me@example.org")

    assert (bare.sources, bare.planner_in_use, bare.wikimedia_rate_limit) == (("commons",), "heuristic", 10)
    assert (keyed.sources, keyed.planner_in_use, keyed.wikimedia_rate_limit) == (
        ("commons", "brave"),
        "gemini",
        200,
    )


def test_a_misspelt_setting_is_pointed_out():
    warnings = load("SAMEFRAME_DAILY_SPEND=1\nGEMINI_API_KEY=g").warnings

    assert "Did you mean SAMEFRAME_GEMINI_API_KEY?" in warnings[0]
    assert "Did you mean SAMEFRAME_DAILY_SPEND_USD?" in warnings[1]


def test_demo_and_live_keep_separate_files():
    assert Settings(mode="demo").database != Settings(mode="live").database


def test_every_secret_is_listed_for_scrubbing_and_none_is_in_a_repr():
    settings = load(
        f"{AWS}SAMEFRAME_TOKENS=first-token-of-two,second-token-of-two\nSAMEFRAME_BRAVE_API_KEY=brave-key\n"
        "SAMEFRAME_DATABASE_URL=postgresql://me:pa55word@db/x"
    )

    assert {SECRET, "second-token-of-two", "brave-key", "pa55word"} <= settings.secrets
    assert not [secret for secret in settings.secrets if secret in repr(settings)]


def test_the_example_file_as_it_stands_is_a_demo():
    settings = load((ROOT / ".env.example").read_bytes())

    assert (settings.mode, settings.warnings) == ("demo", ())

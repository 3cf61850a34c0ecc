from tests.browser.conftest import browser, site, visit

__all__ = ["browser", "site", "visit"]

import pytest

from app.evidence.filters import is_free

COMMON = ["CC0", "CC BY 2.0", "cc-by-sa-4.0", "CC BY-SA 3.0 de", "Public domain", "No restrictions"]
RARE = ["GODL-India", "KOGL Type 1", "Licence Ouverte", "Copyrighted free use", "PDM-owner", "GFDL 1.2 only"]
RESTRICTED = ["CC BY-NC 4.0", "CC BY 4.0 ND", "cc_by_nc_sa", "Attribution-NonCommercial", "BY-NoDerivs"]
NO_LICENCE = [None, " ", "Not public domain", "Fair use", "Non-free", "© All rights reserved"]


@pytest.mark.parametrize("licence", [*COMMON, *RARE])
def test_these_licences_are_free(licence):
    assert is_free(licence)


@pytest.mark.parametrize("licence", [*RESTRICTED, *NO_LICENCE, "Editorial use only"])
def test_these_licences_are_not(licence):
    assert not is_free(licence)

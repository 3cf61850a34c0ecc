import pytest

from app.evidence.licences import is_free


@pytest.mark.parametrize(
    "licence",
    [
        *(
            "CC0",
            "CC BY 2.0",
            "cc-by-sa-4.0",
            "CC BY-SA 3.0 de",
            "Public domain",
            "PDM-owner",
            "GFDL 1.2 only",
        ),
        *("GODL-India", "KOGL Type 1", "Licence Ouverte", "Copyrighted free use", "No restrictions"),
    ],
)
def test_these_licences_are_free(licence):
    assert is_free(licence)


@pytest.mark.parametrize(
    "licence",
    [
        *(
            None,
            " ",
            "CC BY-NC 4.0",
            "CC BY 4.0 ND",
            "cc_by_nc_sa",
            "Not public domain",
            "Fair use",
            "Non-free",
        ),
        *("Attribution-NonCommercial", "Attribution-NoDerivs", "© All rights reserved", "Editorial use only"),
    ],
)
def test_these_licences_are_not(licence):
    assert not is_free(licence)

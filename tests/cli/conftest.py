from tests.product import client, product, quick_pictures

__all__ = ["client", "product", "quick_pictures"]

from tests.product import quick_pictures, quick_stop

__all__ = ["quick_pictures", "quick_stop"]

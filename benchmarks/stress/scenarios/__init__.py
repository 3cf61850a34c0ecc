"""Each scenario drives the product, and adds its checks to a report."""

import httpx

from app.common.metrics import serve_metrics


async def test_a_worker_serves_its_metrics_and_so_passes_the_images_health_check(product):
    product.metrics.endings.labels("search", "found").inc()

    async with (
        serve_metrics(product.metrics, product.jobs.measure_queue, "127.0.0.1", 0) as port,
        httpx.AsyncClient() as client,
    ):
        metrics = await client.get(f"http://127.0.0.1:{port}/metrics")
        health = await client.get(f"http://127.0.0.1:{port}/healthz")

    assert 'sameframe_endings_total{kind="search",status="found"} 1.0' in metrics.text
    assert health.is_success

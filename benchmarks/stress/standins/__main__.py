"""Serves the stand-ins on a free loopback port, with routes for the script to steer them."""

import json
import socket

import uvicorn
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from benchmarks.stress.standins.services import Services
from benchmarks.stress.standins.traps import trap_route


def create_app(services: Services) -> Starlette:
    async def steer(request: Request) -> Response:
        wish = await request.json()
        services.delay, services.traps = wish["delay"], wish["traps"]
        (services.gate.clear if wish["hold"] else services.gate.set)()
        return Response()

    async def bill(request: Request) -> Response:
        return JSONResponse([vars(call) for call in services.bill])

    async def pair(request: Request) -> Response:
        near = request.query_params["near"] == "true"
        return JSONResponse(services.world.pair(request.path_params["copy"], near=near))

    steering = [
        Route("/steer", steer, methods=["PUT"]),
        Route("/bill", bill),
        Route("/pair/{copy:int}", pair),
    ]
    return Starlette(
        routes=[*services.routes(), trap_route(services.bill), *steering],
        exception_handlers={ClientDisconnect: lambda *_: Response(status_code=400)},
    )


def main() -> None:
    config = uvicorn.Config(create_app(Services()), log_level="warning", timeout_keep_alive=600)
    # Only with the protocol named does asyncio turn off Nagle's algorithm, which costs 40 ms a reply.
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        print(json.dumps({"event": "started", "url": url}), flush=True)
        uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    main()
